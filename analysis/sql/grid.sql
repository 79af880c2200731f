-- Every planned cell. A setting is all the grid keys but format; a family is all but format, alpha and sigma.
CREATE TABLE grid AS FROM planned ORDER BY cell;

CREATE TEMP TABLE settings AS SELECT DISTINCT family, setting, {{ setting_keys }} FROM grid;
CREATE TEMP TABLE families AS SELECT DISTINCT family, {{ family_keys }} FROM grid;

-- Lists and replicates are large, so the steps that hold them take one chunk of the settings at a time.
CREATE TEMP TABLE chunks AS
SELECT cell_id, cell, family,
    (min(cell) OVER (PARTITION BY setting) - 1)::BIGINT * {{ chunks }} // count(*) OVER () AS chunk,
    cell = min(cell) OVER (PARTITION BY family) AS opens_family
FROM grid;

CREATE TEMP TABLE chunk_ends AS
SELECT chunk, {
    first_cell: min(cell), last_cell: max(cell),
    first_family: min(family) FILTER (opens_family), last_family: max(family) FILTER (opens_family)
} AS ends
FROM chunks GROUP BY chunk;

-- A variable is a constant to the planner, which then reads only that chunk's rows.
SET VARIABLE chunk = (SELECT ends FROM chunk_ends WHERE chunk = 0);
CREATE TEMP MACRO cell_in_chunk(cell) AS cell BETWEEN getvariable('chunk').first_cell AND getvariable('chunk').last_cell;
CREATE TEMP MACRO family_in_chunk(family) AS
    family BETWEEN getvariable('chunk').first_family AND getvariable('chunk').last_family;

CREATE TEMP TABLE progress (cell INTEGER, seasons BIGINT, complete BOOLEAN);
CREATE TABLE batches (cell INTEGER, metric VARCHAR, df INTEGER, mean DOUBLE, se DOUBLE, errors DOUBLE[]);
CREATE TEMP MACRO add_up(lists) AS list_reduce(lists, lambda a, b: list_transform(a, lambda x, i: x + b[i]));
