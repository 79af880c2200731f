-- Each metric with its 95% interval: Student's, or Wilson's for a share of seasons, which holds near 0 and 1.
CREATE TABLE estimates AS
WITH wilson AS (
    SELECT *, 3.841458820694124 / seasons AS pull, (mean + pull / 2) / (1 + pull) AS centre,
        sqrt(pull * greatest(mean * (1 - mean), 0) + pull * pull / 4) / (1 + pull) AS reach
    FROM (SELECT * EXCLUDE (errors) FROM batches) JOIN metrics USING (metric) JOIN progress USING (cell)
)
SELECT family, setting, cell, {{ setting_keys }}, format, rounds, matches, seasons, complete, metric, mean, se,
    if("binary", greatest(least(centre - reach, mean), 0), mean - t * se) AS low,
    if("binary", least(greatest(centre + reach, mean), 1), mean + t * se) AS high
FROM wilson JOIN grid USING (cell) LEFT JOIN (FROM student WHERE tails = 2) USING (df)
ORDER BY cell, number;

CREATE TABLE cells AS
SELECT family, setting, cell, {{ setting_keys }}, format, rounds, matches, seasons, complete,
{%- for metric in metrics %}
    any_value(mean) FILTER (metric = '{{ metric }}') AS {{ metric }},
    any_value(se) FILTER (metric = '{{ metric }}') AS {{ metric }}_se,
{%- endfor %}
    top_places, bottom_places, prize_places
FROM estimates JOIN (SELECT cell, top_places, bottom_places, prize_places FROM grid) USING (cell)
GROUP BY ALL
ORDER BY cell;
