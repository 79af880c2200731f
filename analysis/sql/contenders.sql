-- The formats that may be a setting's best. One is ruled out if another beats it in a one-sided paired test
-- at 5% over the number of its rivals, so the truly best stays in at least 95 times in 100 (Gupta's subset).
CREATE TABLE contenders AS
WITH finished AS (
    SELECT setting, count(*) AS formats FROM grid LEFT JOIN progress USING (cell)
    WHERE named GROUP BY setting HAVING bool_and(coalesce(complete, false))
), beaten AS (
    SELECT cell, metric
    FROM pairs JOIN finished USING (setting) JOIN metrics USING (number)
    JOIN student ON student.df = pairs.df AND tails = formats - 1
    WHERE versus_cell IN (SELECT cell FROM grid WHERE named)
        AND sign * difference < -t * padded_se(se, "binary", seasons)
)
SELECT family, setting, {{ setting_keys }}, metric, format, rounds, matches, mean, se
FROM estimates SEMI JOIN finished USING (setting) ANTI JOIN beaten USING (cell, metric) JOIN metrics USING (metric)
WHERE cell IN (SELECT cell FROM grid WHERE named)
ORDER BY setting, number, sign * mean DESC, cell;
