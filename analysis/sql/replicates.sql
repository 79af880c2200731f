-- Replicate 0 is the estimate. Replicate b moves every cell at once by batch b's error, scaled up to the
-- size of a standard error. Whatever is computed from the cells is computed again for each replicate, and
-- the spread of the results is its error: a jackknife that respects the luck which cells share.
CREATE TEMP MACRO replicates_of(mean, errors) AS
    list_prepend(mean, list_transform(errors, lambda error: mean + sqrt({{ batches }}) * error));

CREATE TEMP MACRO estimate(value, replicate) AS any_value(value) FILTER (replicate = 0);

CREATE TEMP MACRO error_of(value, replicate) AS
    if(estimate(value, replicate) IS NULL, NULL, stddev_pop(value) FILTER (replicate > 0));

CREATE TEMP MACRO replicates() AS TABLE
SELECT cell, number, sign, unnest(range({{ batches }} + 1))::SMALLINT AS replicate,
    unnest(replicates_of(mean, errors)) AS value
FROM batches JOIN metrics USING (metric) WHERE cell_in_chunk(cell);

-- The cells that enter z-scores and rankings: those of settings that have finished a whole set of formats.
-- The round robins that a sweep has added are a set apart, which is only averaged, for the contrasts.
CREATE TEMP TABLE members AS
WITH sets AS (
    SELECT DISTINCT family, if(named, 'all', 'added') AS among, format FROM grid
    UNION ALL
    SELECT family, 'paper', format FROM (SELECT DISTINCT family, format FROM grid WHERE in_paper AND named)
    QUALIFY count(*) OVER (PARTITION BY family) = 9
), sized AS (
    SELECT *, row_number() OVER ()::INTEGER AS entry, count(*) OVER (PARTITION BY family, among) AS formats FROM sets
)
SELECT entry, family, among, setting, cell, format, rounds, matches, position, alpha, sigma
FROM sized JOIN grid USING (family, format) JOIN progress USING (cell)
WHERE complete
QUALIFY count(*) OVER (PARTITION BY setting, among) = formats;

CREATE TEMP TABLE entries AS
SELECT entry, family, among, format, rounds, matches, position, count(*) AS settings,
    bit_xor(hash(alpha, sigma)) AS covers
FROM members GROUP BY ALL;

-- Each format's standing within a setting, averaged over the settings of its family.
CREATE TEMP TABLE subtotals (
    family INTEGER, entry INTEGER, number INTEGER, replicate SMALLINT, settings INTEGER, spreads INTEGER,
    total DOUBLE, z DOUBLE, ranks BIGINT, best_rank INTEGER, worst_rank INTEGER, won INTEGER
);
{% for chunk in range(chunks) %}
{{ take(chunk) }}
{%- for number in range(metrics | length) %}
INSERT INTO subtotals
WITH scored AS (
    SELECT family, entry, replicate, value,
        (value - avg(value) OVER rivals) / nullif(round(stddev_samp(value) OVER rivals, 14), 0) AS z,
        rank() OVER (PARTITION BY setting, among, replicate ORDER BY sign * value DESC) AS place
    FROM (FROM members WHERE cell_in_chunk(cell)) JOIN replicates() USING (cell)
    WHERE number = {{ number }}
    WINDOW rivals AS (
        PARTITION BY setting, among, replicate ORDER BY sign * value DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
)
SELECT family, entry, {{ number }}, replicate, count(*), count(z), sum(value), sum(z),
    sum(place), min(place), max(place), count_if(place = 1)
FROM scored GROUP BY family, entry, replicate;
{% endfor %}{% endfor %}

{% for chunk in range(chunks) %}
{{ take(chunk) }}
{{ "CREATE TEMP TABLE standings AS" if loop.first else "INSERT INTO standings" }}
SELECT family, entry, number, replicate, sum(total) / sum(settings) AS mean, sum(z) / sum(spreads) AS z,
    sum(ranks) / sum(settings) AS mean_rank, min(best_rank) AS best_rank, max(worst_rank) AS worst_rank,
    sum(won) / sum(settings) AS share_won
FROM subtotals WHERE family_in_chunk(family) GROUP BY family, entry, number, replicate;
{% endfor %}

DROP TABLE subtotals;
