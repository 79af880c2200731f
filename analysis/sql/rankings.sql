-- Each format's rank within a setting, summed up over alpha and sigma. Equal formats share the better rank.
CREATE TABLE rankings AS
WITH ranks AS (
    SELECT entry, number,
        estimate(s.mean_rank, replicate) AS mean_rank, error_of(s.mean_rank, replicate) AS mean_rank_se,
        estimate(s.best_rank, replicate) AS best_rank, estimate(s.worst_rank, replicate) AS worst_rank,
        estimate(s.share_won, replicate) AS share_won, error_of(s.share_won, replicate) AS share_won_se
    FROM standings s GROUP BY entry, number
)
SELECT families.*, among, metric, format, rounds, matches, settings, ranks.* EXCLUDE (entry, number)
FROM ranks JOIN entries USING (entry) JOIN families USING (family) JOIN metrics USING (number)
WHERE among <> 'added'
ORDER BY among DESC, family, number, mean_rank, position;
