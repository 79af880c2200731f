-- A cell's mean of one metric, with each batch's part in the error of that mean.
-- With batch sums S and sizes n over N seasons, errors = (S - n * mean) / N * sqrt(B / (B - 1)).
-- The length of that vector is the standard error. Batches line up across cells, so the distance between
-- two such vectors is the standard error of a difference, and likewise for any weighted sum of cells.

-- The parts are copied before the join, which would otherwise take the stream for small and hold all of it.
CREATE TEMP TABLE stored AS FROM parts;

CREATE TEMP TABLE pieces AS
SELECT stored.rowid AS piece, cell, chunk, seasons FROM stored JOIN grid USING (cell_id) JOIN chunks USING (cell)
WHERE first_season < planned_seasons;

CREATE TEMP TABLE progress AS
SELECT cell, sum(seasons)::BIGINT AS seasons, sum(seasons) = any_value(planned_seasons) AS complete
FROM pieces JOIN grid USING (cell)
GROUP BY cell;

CREATE TEMP MACRO add_up(lists) AS list_reduce(lists, lambda a, b: list_transform(a, lambda x, i: x + b[i]));

CREATE TABLE batches (cell INTEGER, metric VARCHAR, df INTEGER, mean DOUBLE, se DOUBLE, errors DOUBLE[]);

{% for chunk in range(chunks) %}
CREATE OR REPLACE TEMP TABLE these AS
SELECT cell, stored.* FROM stored JOIN (FROM pieces WHERE chunk = {{ chunk }}) ON stored.rowid = piece;
{% for measure in measures %}
INSERT INTO batches
WITH merged AS (
    SELECT cell, sum(seasons)::BIGINT AS seasons, any_value({{ measure.name }}_unit) AS unit,
        add_up(list(batch_seasons)) AS sizes,
        {% if measure.fractional -%}
        list_transform(
            list_zip(add_up(list({{ measure.name }}_sums)), add_up(list({{ measure.name }}_fractions))),
            lambda both_: both_[1] + both_[2] / {{ fractions_a_unit }}
        )
        {%- else %}add_up(list({{ measure.name }}_sums)){% endif %} AS sums
    FROM these GROUP BY cell
    HAVING unit > 0  -- else the format has no such figure
), centred AS (
    SELECT *, list_sum(sums) / seasons AS average, len(list_filter(sizes, lambda n: n > 0)) - 1 AS df FROM merged
), scaled AS (
    SELECT *, sqrt((df + 1) / nullif(df, 0)) / seasons / unit AS scale FROM centred
), deviations AS (
    SELECT *, list_transform(sums, lambda s, i: coalesce((s - sizes[i] * average) * scale, 0)) AS errors FROM scaled
)
SELECT cell, '{{ measure.name }}', df, average / unit, if(df > 0, sqrt(list_dot_product(errors, errors)), NULL), errors
FROM deviations;
{% endfor %}{% endfor %}

DROP TABLE stored;
DROP TABLE these;

CREATE TEMP MACRO chunk_of_batches(wanted) AS TABLE
FROM batches WHERE cell BETWEEN (SELECT min(cell) FROM chunks WHERE chunk = wanted)
    AND (SELECT max(cell) FROM chunks WHERE chunk = wanted);
