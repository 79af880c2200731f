-- Each metric with its 95% interval: Student's, or Wilson's for a share of seasons (`share_intervals`).
CREATE TABLE estimates AS
SELECT family, setting, cell, {{ setting_keys }}, format, rounds, matches, seasons, complete, metric, mean, se,
    coalesce(wilson_low, mean - t * se) AS low, coalesce(wilson_high, mean + t * se) AS high
FROM (SELECT * EXCLUDE (errors) FROM batches) JOIN metrics USING (metric) JOIN progress USING (cell)
JOIN grid USING (cell) LEFT JOIN (FROM student WHERE tails = 2) USING (df) LEFT JOIN share_intervals USING (cell, metric)
ORDER BY cell, number;

CREATE TABLE cells AS
SELECT family, setting, cell, {{ setting_keys }}, format, rounds, matches, seasons, complete,
{%- for metric in metrics %}
    any_value(mean) FILTER (metric = '{{ metric }}') AS "{{ metric }}",
    any_value(se) FILTER (metric = '{{ metric }}') AS {{ metric }}_se,
{%- endfor %}
    top_places, bottom_places, prize_places
FROM estimates JOIN (SELECT cell, top_places, bottom_places, prize_places FROM grid) USING (cell)
GROUP BY ALL
ORDER BY cell;
