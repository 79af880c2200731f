-- Paired differences between averages that differ in one thing, the format less `versus`:
--   halving      the same format with all its points carried
--   round_robin  the nearest round robins with its own tie-breaks and points: one no longer, and one longer
--   win_points   the same format with the points nearest to three
--   teams        the same format in the smallest league that shares its pool of clubs
--   status_quo   with a pool, the baseline or the block's first format, at the nearest size that it is played at
--   seeding      the same format with the seeding nearest to the default
--   assumptions  the same format under the fewest assumptions beyond the plain model, and the lowest parameters
CREATE TABLE contrasts AS
WITH kinds AS (
    FROM (SELECT DISTINCT family, format, rounds, matches, position, covers FROM every_average)
    JOIN (SELECT DISTINCT family, format, uncut, status_quo, legs, named, ranking_rules,
        (top_places, bottom_places, prize_places) AS prizes FROM grid) USING (family, format)
    JOIN families USING (family)
), twins AS (
    SELECT 'halving' AS kind, family, format, family AS other, uncut AS versus FROM kinds WHERE uncut IS NOT NULL
    UNION ALL
    SELECT 'round_robin', family, a.format, family,
        arg_min(b.format, (abs(a.rounds - b.rounds), a.prizes <> b.prizes, b.position))
    FROM kinds a JOIN kinds b USING (family, ranking_rules, covers)
    -- A round robin itself is set only against those that were added for the purpose.
    WHERE a.named AND b.legs IS NOT NULL AND (a.legs IS NULL OR (NOT b.named AND a.legs <> b.legs))
    GROUP BY family, a.format, b.rounds > a.rounds
    UNION ALL
    SELECT 'win_points', family, format, arg_min(family, (abs(win_points - 3), win_points)) OVER alike, format FROM kinds
    WINDOW alike AS (PARTITION BY format, covers, {{ family_keys | without("win_points") }})
    QUALIFY count(*) OVER alike > 1
    UNION ALL
    SELECT 'teams', family, format, arg_min(family, teams) OVER alike, format FROM kinds WHERE pool IS NOT NULL
    WINDOW alike AS (PARTITION BY format, covers, {{ family_keys | without("teams") }})
    QUALIFY teams > min(teams) OVER alike
    UNION ALL
    SELECT 'status_quo', a.family, a.format, arg_min(b.family, (abs(a.teams - b.teams), b.teams)), b.format
    FROM kinds a JOIN kinds b ON b.format = a.status_quo AND b.covers = a.covers AND
        row({{ family_keys | without("teams") | of("a") }}) IS NOT DISTINCT FROM row({{ family_keys | without("teams") | of("b") }})
    WHERE a.pool IS NOT NULL AND a.format <> b.format
    GROUP BY a.family, a.format, b.format
    UNION ALL
    SELECT 'seeding', family, format, arg_min(family, (abs(seeding - {{ usual_seeding }}), seeding)) OVER alike, format
    FROM kinds WHERE seeding IS NOT NULL
    WINDOW alike AS (PARTITION BY format, covers, {{ family_keys | without("seeding") }})
    QUALIFY family <> arg_min(family, (abs(seeding - {{ usual_seeding }}), seeding)) OVER alike
    UNION ALL
    SELECT 'assumptions', family, format, arg_min(family, (assumed, family)) OVER alike, format FROM (
        SELECT *, if(model = 'dixon-coles', 'correlated-poisson', model) AS plain_model,
            {{ assumed_count }} AS assumed
        FROM kinds
    )
    WINDOW alike AS (PARTITION BY format, covers, plain_model, {{ family_keys | without("model", *assumptions) | without(*own_keys) }})
    QUALIFY family <> arg_min(family, (assumed, family)) OVER alike
), gaps AS (
    SELECT kind, a.family, other, a.number, a.position, a.format, a.rounds, a.matches, versus,
        b.rounds AS versus_rounds, b.matches AS versus_matches,
        a.mean - b.mean AS difference, list_distance(a.errors, b.errors) AS se, ours.prizes = theirs.prizes AS same_prizes
    FROM twins JOIN averaged a USING (family, format)
    JOIN every_average b ON b.family = other AND b.format = versus AND b.number = a.number
    JOIN kinds ours ON (ours.family, ours.format) = (a.family, a.format)
    JOIN kinds theirs ON (theirs.family, theirs.format) = (other, versus)
)
SELECT gaps.kind, own.*, metric, format, rounds, matches,
    versus, others.teams AS versus_teams, others.win_points AS versus_points, versus_rounds, versus_matches,
    difference, se, difference - t * se AS low, difference + t * se AS high, other AS versus_family
FROM gaps JOIN families own USING (family) JOIN runs USING (family) JOIN metrics USING (number)
JOIN families others ON others.family = other
WHERE same_prizes OR gaps.kind <> 'round_robin'
    OR NOT (uses_prizes OR coalesce(own.idle_attack, 0) <> 0 OR coalesce(own.idle_defence, 0) <> 0)
ORDER BY gaps.kind, own.family, position, versus_rounds, number;
