-- Two disagreeing seasons are added to a difference of shares (Agresti and Min 2005), so that a run in
-- which two formats never happened to disagree does not claim certainty.
-- Stored macros do without if(), which DuckDB 1.x cannot read back.
CREATE MACRO padded_se(se, "binary", seasons) AS sqrt(se * se + CASE WHEN "binary" THEN 2 / seasons / seasons ELSE 0 END);

CREATE VIEW comparable AS
SELECT * FROM (SELECT setting, cell, format, seasons, complete FROM cells)
JOIN batches USING (cell) JOIN metrics USING (metric);

-- Any two cells, by their numbers in `cells`: the first less the second.
CREATE MACRO paired(first_cell, second_cell) AS TABLE
SELECT a.metric, a.mean - b.mean AS difference, list_distance(a.errors, b.errors) AS se,
    difference - t * padded_se(list_distance(a.errors, b.errors), a."binary", least(a.seasons, b.seasons)) AS low,
    difference + t * padded_se(list_distance(a.errors, b.errors), a."binary", least(a.seasons, b.seasons)) AS high
FROM comparable a JOIN comparable b USING (metric) JOIN student ON student.df = least(a.df, b.df) AND tails = 2
WHERE a.cell = first_cell AND b.cell = second_cell
ORDER BY a.number;

-- Each cell against the `references_` of its setting: all its formats, or among very many the best and the baseline.
CREATE TEMP TABLE pairs (
    setting INTEGER, cell INTEGER, versus_cell INTEGER, number INTEGER, complete BOOLEAN,
    difference DOUBLE, se DOUBLE, df INTEGER, seasons BIGINT
);
{% for chunk in range(chunks) %}
{{ take(chunk) }}
INSERT INTO pairs
WITH these AS MATERIALIZED (
    FROM (FROM batches WHERE cell_in_chunk(cell))
    JOIN (SELECT setting, cell, seasons, complete FROM cells WHERE cell_in_chunk(cell)) USING (cell)
    JOIN (SELECT metric, number FROM metrics) USING (metric)
)
SELECT a.setting, a.cell, b.cell AS versus_cell, a.number, a.complete AND b.complete AS complete,
    a.mean - b.mean AS difference, list_distance(a.errors, b.errors) AS se, least(a.df, b.df) AS df,
    least(a.seasons, b.seasons) AS seasons
FROM these a
JOIN (FROM these SEMI JOIN (FROM references_ WHERE cell_in_chunk(cell)) USING (cell, number)) b
    ON a.setting = b.setting AND a.number = b.number AND a.cell <> b.cell;
{% endfor %}

CREATE TABLE differences AS
SELECT a.family, a.setting, {{ setting_keys | of("a") }}, a.format, b.format AS versus, metric, complete,
    difference, se,
    difference - t * padded_se(se, "binary", seasons) AS low,
    difference + t * padded_se(se, "binary", seasons) AS high
FROM pairs JOIN grid a USING (cell) JOIN grid b ON b.cell = versus_cell
JOIN metrics USING (number) JOIN (FROM student WHERE tails = 2) USING (df)
ORDER BY a.cell, b.cell, number;
