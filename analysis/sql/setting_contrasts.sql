-- For the report: one kind of `contrasts`, but in each single setting that it shows.
WITH pairs AS (
    SELECT kind, c.family, own.setting, c.format, versus, versus_family, own.cell, other.cell AS versus_cell
    FROM (SELECT DISTINCT kind, family, format, versus, versus_family FROM contrasts WHERE kind = $kind) c
    JOIN cells own USING (family, format)
    JOIN cells other ON (other.family, other.format, other.alpha, other.sigma) = (versus_family, versus, own.alpha, own.sigma)
    WHERE own.setting IN (SELECT unnest($settings))
)
SELECT family, pairs.setting, pairs.format, versus, versus_family, a.metric, a.mean - b.mean AS difference,
    list_distance(a.errors, b.errors) AS se,
    t * padded_se(list_distance(a.errors, b.errors), a."binary", least(a.seasons, b.seasons)) AS reach
FROM pairs JOIN comparable a ON a.cell = pairs.cell JOIN comparable b ON (b.cell, b.metric) = (versus_cell, a.metric)
JOIN student ON student.df = least(a.df, b.df) AND tails = 2;
