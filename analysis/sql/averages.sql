-- Each metric averaged over the alpha and sigma of a family. `front` marks the formats that none with
-- fewer matches beats.
CREATE TEMP TABLE every_average (
    family INTEGER, format VARCHAR, rounds INTEGER, matches INTEGER, position INTEGER, settings INTEGER,
    named BOOLEAN, covers UBIGINT, number INTEGER, mean DOUBLE, errors DOUBLE[]
);
{% for chunk in range(chunks) %}
{{ take(chunk) }}
INSERT INTO every_average
WITH listed AS (
    SELECT entry, number, list(mean ORDER BY replicate) AS means
    FROM standings SEMI JOIN (FROM entries WHERE among <> 'paper') USING (entry)
    WHERE family_in_chunk(family)
    GROUP BY entry, number
)
SELECT family, format, rounds, matches, position, settings, among = 'all', covers, number, means[1],
    list_transform(means[2:], lambda moved: (moved - means[1]) / sqrt({{ batches }}))
FROM listed JOIN entries USING (entry);
{% endfor %}

CREATE TEMP VIEW averaged AS FROM every_average WHERE named;

CREATE TEMP TABLE runs AS
FROM (
    SELECT family, min(df) AS df, min(seasons) AS seasons
    FROM members JOIN progress USING (cell) JOIN (SELECT DISTINCT cell, df FROM batches) USING (cell) GROUP BY family
) JOIN (SELECT df, t FROM student WHERE tails = 2) USING (df);

CREATE TABLE averages AS
SELECT families.*, metric, format, rounds, matches, settings, mean, se, mean - t * se AS low, mean + t * se AS high,
    round(sign * mean, 12) >= coalesce(max(round(sign * mean, 12)) OVER shorter, '-inf'::DOUBLE) AS front
FROM (SELECT * EXCLUDE (errors), sqrt(list_dot_product(errors, errors)) AS se FROM averaged)
JOIN families USING (family) JOIN runs USING (family) JOIN metrics USING (number)
WINDOW shorter AS (PARTITION BY family, number ORDER BY matches RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
ORDER BY family, number, position;
