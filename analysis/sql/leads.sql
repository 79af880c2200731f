-- For the report: as `answers`, but in each single setting that it shows.
WITH fitting AS (
    SELECT setting, metric, max_rounds, format, rounds, matches, mean, se, seasons, "binary",
        row_number() OVER (calendar ORDER BY round(sign * mean, 12) DESC, matches, position) AS place,
        count(*) OVER calendar - 1 AS tails
    FROM estimates JOIN (SELECT cell, position FROM grid WHERE named) USING (cell) JOIN metrics USING (metric)
    JOIN (SELECT DISTINCT setting, rounds AS max_rounds FROM grid WHERE named) USING (setting)
    WHERE rounds <= max_rounds AND setting IN (SELECT unnest($settings))
    WINDOW calendar AS (PARTITION BY setting, metric, max_rounds)
), best AS (
    FROM fitting WHERE place = 1
), gaps AS (
    -- Beyond 32 formats not all pairs are kept. The error of unpaired cells is then on the safe side.
    SELECT a.setting, a.metric, a.max_rounds, b.format, b.place, abs(a.mean - b.mean) AS gap,
        coalesce(paired.se, sqrt(a.se ** 2 + b.se ** 2)) AS gap_se,
        gap <= t * padded_se(gap_se, a."binary", least(a.seasons, b.seasons)) AS is_close
    FROM best a JOIN fitting b USING (setting, metric, max_rounds)
    JOIN student ON student.df = $df AND student.tails = a.tails
    LEFT JOIN differences paired
        ON (paired.setting, paired.metric, paired.format, paired.versus) = (a.setting, a.metric, b.format, a.format)
    WHERE b.place > 1
), rivals AS (
    SELECT setting, metric, max_rounds, arg_min(format, place) AS runner_up, arg_min(gap, place) AS margin,
        arg_min(gap_se, place) AS margin_se, list(format ORDER BY place) FILTER (is_close) AS as_good
    FROM gaps GROUP BY ALL
)
SELECT setting, metric, max_rounds, format, rounds, matches, mean, se, runner_up, margin, margin_se,
    coalesce(as_good, []) AS as_good
FROM best LEFT JOIN rivals USING (setting, metric, max_rounds)
ORDER BY setting, metric, max_rounds;
