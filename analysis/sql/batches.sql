-- A cell's mean of one metric, with each batch's part in the error of that mean.
-- With batch sums S and sizes n over N seasons, errors = (S - n * mean) / N * sqrt(B / (B - 1)).
-- The length of that vector is the standard error. Batches line up across cells, so the distance between
-- two such vectors is the standard error of a difference, and likewise for any weighted sum of cells.

-- It runs once for each chunk, whose rows of the stored parts are in `parts`.
-- They are copied before the join, which would otherwise take the stream for small and hold all of it.
CREATE TEMP TABLE stored AS FROM parts;

CREATE TEMP TABLE these AS
SELECT cell, planned_seasons, stored.*
FROM stored JOIN (SELECT cell_id, cell, planned_seasons FROM grid WHERE cell_in_chunk(cell)) USING (cell_id)
WHERE first_season < planned_seasons;

INSERT INTO progress SELECT cell, sum(seasons), sum(seasons) = any_value(planned_seasons) FROM these GROUP BY cell;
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
{% endfor %}
DROP TABLE stored;
DROP TABLE these;
