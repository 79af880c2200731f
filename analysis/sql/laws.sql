-- The finished round robins of the settings that have three or more with the same tie-breaks. The longer half of
-- them is `held_out`: each law is fitted once more without it, and judged on how well it then predicts it.
CREATE TEMP TABLE round_robins AS
WITH finished AS (
    SELECT setting, ranking_rules, legs, rounds, min(cell) AS cell FROM grid JOIN progress USING (cell)
    WHERE legs IS NOT NULL AND named AND complete GROUP BY ALL
), longest_series AS (
    SELECT setting, ranking_rules FROM finished GROUP BY setting, ranking_rules HAVING count(*) >= 3
    QUALIFY row_number() OVER (PARTITION BY setting ORDER BY count(*) DESC, min(cell)) = 1
)
SELECT setting, cell, legs, rounds,
    rank() OVER (PARTITION BY setting ORDER BY legs) > ceil(count(*) OVER (PARTITION BY setting) / 2) AS held_out
FROM finished SEMI JOIN longest_series USING (setting, ranking_rules);

CREATE MACRO arctan_tau(v, legs) AS 1 - 2 / pi() * atan(sqrt(v / legs));
CREATE MACRO legs_for_tau(v, tau) AS v / pow(tan(pi() / 2 * (1 - tau)), 2);

{% for chunk in range(chunks) %}
{%- set into = "CREATE TABLE %s AS" if loop.first else "INSERT INTO %s" %}
{{ take(chunk) }}
CREATE OR REPLACE TEMP TABLE law_points AS FROM (FROM round_robins WHERE cell_in_chunk(cell)) JOIN replicates() USING (cell);

-- metric = intercept + slope * ln(rounds), by least squares.
CREATE OR REPLACE TEMP TABLE log_fits AS
SELECT setting, number, replicate, min(legs) AS min_legs, max(legs) AS max_legs,
    regr_intercept(value, ln(rounds)) AS intercept, regr_slope(value, ln(rounds)) AS slope,
    if(min(value) < max(value), regr_r2(value, ln(rounds)), NULL) AS r2,
    regr_intercept(value, ln(rounds)) FILTER (NOT held_out) AS short_intercept,
    regr_slope(value, ln(rounds)) FILTER (NOT held_out) AS short_slope
FROM law_points GROUP BY setting, number, replicate;

-- tau = 1 - 2 / pi * arctan(sqrt(v / legs)). Each point gives its own sqrt(v); weighting these by the
-- square of the law's slope there is least squares on tau, to first order.
CREATE OR REPLACE TEMP TABLE arctan_fits AS
WITH points AS (
    SELECT *, pi() / 2 * (1 - value) AS angle, sqrt(legs) * tan(angle) AS root, pow(cos(angle), 4) / legs AS weight
    FROM law_points SEMI JOIN (FROM metrics WHERE metric = 'kendall_tau') USING (number)
)
SELECT setting, number, replicate, min(legs) AS min_legs, max(legs) AS max_legs,
    pow(weighted_avg(root, weight), 2) AS v, pow(weighted_avg(root, if(held_out, 0, weight)), 2) AS short_v
FROM points GROUP BY setting, number, replicate
HAVING min(value) > 0
-- The law says nothing where tau cannot be told from 0: some replicate then falls below it.
QUALIFY count(*) OVER (PARTITION BY setting) = {{ batches }} + 1;

CREATE OR REPLACE TEMP VIEW law_misses AS
SELECT 'log' AS law, setting, number, replicate, cell, held_out,
    value - (intercept + slope * ln(rounds)) AS residual, value - (short_intercept + short_slope * ln(rounds)) AS miss
FROM law_points JOIN log_fits USING (setting, number, replicate)
UNION ALL
SELECT 'arctan', setting, number, replicate, cell, held_out, value - arctan_tau(v, legs), value - arctan_tau(short_v, legs)
FROM law_points JOIN arctan_fits USING (setting, number, replicate);

CREATE OR REPLACE TEMP TABLE law_scores AS
SELECT law, setting, number, replicate,
    sqrt(avg(residual * residual)) AS rmse, sqrt(avg(miss * miss) FILTER (held_out)) AS holdout_rmse
FROM law_misses GROUP BY law, setting, number, replicate;

{% for law, coefficients in [("log", ["intercept", "slope", "r2"]), ("arctan", ["v"])] %}
{{ into % (law ~ "_law") }}
WITH summed AS (
    SELECT setting, number, min_legs, max_legs,
    {%- for column in coefficients + ["rmse", "holdout_rmse"] %}
        estimate(fits.{{ column }}, replicate) AS {{ column }}, error_of(fits.{{ column }}, replicate) AS {{ column }}_se,
    {%- endfor %}
    FROM (FROM {{ law }}_fits JOIN (FROM law_scores WHERE law = '{{ law }}') USING (setting, number, replicate)) fits
    GROUP BY setting, number, min_legs, max_legs
    HAVING min(replicate) = 0
)
SELECT settings.* RENAME (intercept AS model_intercept), metric, summed.* EXCLUDE (setting, number)
FROM summed JOIN settings USING (setting) JOIN metrics USING (number)
ORDER BY setting, number;
{% endfor %}

{{ into % "law_residuals" }}
WITH summed AS (
    SELECT law, cell, number, held_out,
        estimate(m.residual, replicate) AS residual, error_of(m.residual, replicate) AS residual_se
    FROM law_misses m GROUP BY law, cell, number, held_out
    HAVING min(replicate) = 0
)
SELECT family, setting, {{ setting_keys }}, metric, law, format, legs, rounds, held_out,
    mean, se, mean - residual AS fitted, residual, residual_se
FROM summed JOIN metrics USING (number) JOIN (FROM estimates WHERE cell_in_chunk(cell)) USING (cell, metric)
JOIN (SELECT cell, legs FROM grid WHERE cell_in_chunk(cell)) USING (cell)
ORDER BY setting, number, law, legs;
{% endfor %}

-- How many round robins a target tau takes, by the arctangent law.
CREATE TABLE legs_needed AS
SELECT family, setting, {{ setting_keys }}, target AS target_tau,
    legs_for_tau(v, target) AS legs, legs_for_tau(v_se, target) AS legs_se
FROM (SELECT setting, v, v_se FROM arctan_law) JOIN settings USING (setting), unnest([0.6, 0.7, 0.8, 0.9, 0.95]::DOUBLE[]) AS targets(target)
ORDER BY setting, target;
