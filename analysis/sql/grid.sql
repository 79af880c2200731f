-- Every planned cell. A setting is all the grid keys but format; a family is all but format, alpha and sigma.
CREATE TABLE grid AS
SELECT
    dense_rank() OVER (ORDER BY {{ family_keys }})::INTEGER AS family,
    dense_rank() OVER (ORDER BY {{ family_keys }}, alpha, sigma)::INTEGER AS setting,
    row_number() OVER (ORDER BY {{ family_keys }}, alpha, sigma, position)::INTEGER AS cell,
    *
FROM planned
ORDER BY cell;

CREATE TEMP TABLE settings AS SELECT DISTINCT family, setting, {{ setting_keys }} FROM grid;
CREATE TEMP TABLE families AS SELECT DISTINCT family, {{ family_keys }} FROM grid;

-- Lists and replicates are large, so the steps that hold them take one chunk of the settings at a time.
CREATE TEMP TABLE chunks AS
SELECT cell, (min(cell) OVER (PARTITION BY setting) - 1)::BIGINT * {{ chunks }} // count(*) OVER () AS chunk FROM grid;
