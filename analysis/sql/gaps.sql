-- For `compare`: each cell less the status quo among its peers. Peers are the cells that play the same clubs, so
-- they span point systems, and with a pool sizes too. The status quo is the first format named, with the points
-- nearest to three, in its smallest league.
CREATE TABLE gaps AS
WITH grouped AS (
    SELECT cell, format, position, win_points, teams,
        dense_rank() OVER (
            ORDER BY {{ setting_keys | without("win_points", "teams") }}, if(pool IS NULL, teams, 0)
        ) AS peers
    FROM grid
), ordered AS (
    SELECT cell, peers, row_number() OVER as_named AS place, first_value(cell) OVER as_named AS versus_cell,
        first_value(format) OVER as_named AS versus
    FROM grouped WINDOW as_named AS (PARTITION BY peers ORDER BY position, abs(win_points - 3), win_points, teams)
)
SELECT peers, place, a.cell, versus_cell, versus, a.metric,
    if(place > 1, a.mean - b.mean, NULL) AS difference, if(place > 1, list_distance(a.errors, b.errors), NULL) AS se
FROM ordered JOIN comparable a USING (cell) LEFT JOIN comparable b ON b.cell = versus_cell AND b.metric = a.metric
ORDER BY peers, place, a.number;
