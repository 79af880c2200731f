-- For each length of calendar, the best format that fits, its lead over the next, and the formats that
-- cannot be told from it (paired, one-sided, at 5% over the number of rivals).
-- Averages are rounded to be compared, since the order in which they were added up must not part equals.
CREATE TABLE answers AS
WITH fitting AS (
    SELECT family, number, max_rounds, format, rounds, matches, position, mean,
        row_number() OVER (calendar ORDER BY round(sign * mean, 12) DESC, matches, position) AS place,
        count(*) OVER calendar - 1 AS tails
    FROM (SELECT * EXCLUDE (errors) FROM averaged) JOIN metrics USING (number)
    JOIN (SELECT DISTINCT family, rounds AS max_rounds FROM averaged) USING (family)
    WHERE rounds <= max_rounds
    WINDOW calendar AS (PARTITION BY family, number, max_rounds)
), best AS (
    FROM fitting WHERE place = 1
), gaps AS (
    SELECT family, number, a.format AS winner, b.format, abs(a.mean - b.mean) AS gap,
        list_distance(a.errors, b.errors) AS gap_se
    FROM (FROM averaged SEMI JOIN best USING (family, number, format)) a JOIN averaged b USING (family, number)
), rivals AS (
    SELECT family, number, max_rounds,
        arg_min(rival.format, rival.place) AS runner_up,
        arg_min(gap, rival.place) AS margin, arg_min(gap_se, rival.place) AS margin_se,
        list(rival.format ORDER BY rival.place) FILTER (gap <= student.t * padded_se(gap_se, "binary", seasons)) AS as_good
    FROM best JOIN fitting rival USING (family, number, max_rounds)
    JOIN gaps USING (family, number) JOIN runs USING (family) JOIN metrics USING (number)
    JOIN student ON student.df = runs.df AND student.tails = best.tails
    WHERE rival.place > 1 AND gaps.winner = best.format AND gaps.format = rival.format
    GROUP BY family, number, max_rounds
)
SELECT families.*, metric, max_rounds, format, best.rounds, best.matches, settings, best.mean, se,
    runner_up, margin, margin_se, coalesce(as_good, []) AS as_good
FROM best JOIN metrics USING (number) JOIN families USING (family)
JOIN (SELECT family, metric, format, settings, se FROM averages) USING (family, metric, format)
LEFT JOIN rivals USING (family, number, max_rounds)
ORDER BY family, number, max_rounds;
