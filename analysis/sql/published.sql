-- Our figures beside Lasek and Gagolewski's, wherever the grid covers theirs.
CREATE TABLE published AS
WITH theirs AS (
    UNPIVOT their_figures ON kendall_tau, footrule, best_wins, persistence INTO NAME metric VALUE published
), as_published AS (
    SELECT family, setting, model, alpha, sigma FROM settings JOIN their_models USING (model)
    WHERE ({{ model_keys | of("settings") }}) IS NOT DISTINCT FROM ({{ model_keys | of("their_models") }})
        AND teams = 12 AND win_points = 3{% for key in optional_keys %} AND {{ key }} IS NULL{% endfor %}
), same_grid AS (
    -- A z-score is comparable only if it averages over exactly their 49 settings.
    SELECT family FROM members JOIN as_published USING (family, setting, alpha, sigma)
    LEFT JOIN their_grid USING (model, alpha, sigma)
    WHERE among = 'paper' GROUP BY family
    HAVING count(DISTINCT setting) = 49 AND count(their_grid.alpha) = count(*)
), ours AS (
    SELECT 'cells' AS "table", a.model, format, a.alpha, a.sigma, metric, mean AS ours, se
    FROM estimates JOIN as_published a USING (setting) WHERE complete
{%- for metric in paper_metrics %}
    UNION ALL
    SELECT 'zscores', model, format, NULL, NULL, '{{ metric }}', {{ metric }}, {{ metric }}_se
    FROM zscores SEMI JOIN same_grid USING (family) WHERE among = 'paper'
{%- endfor %}
    UNION ALL
    SELECT 'persistence', model, NULL, alpha, sigma, 'persistence', persistence, persistence_se
    FROM persistence WHERE complete AND teams = 12
        {% for key in optional_keys if key in strength_keys %} AND {{ key }} IS NULL{% endfor %}
)
SELECT theirs."table", theirs.model, theirs.alpha, theirs.sigma, theirs.format, theirs.metric,
    published, ours, se, ours - published AS difference
FROM theirs JOIN ours
    ON (theirs."table", theirs.model, theirs.metric, theirs.format, theirs.alpha, theirs.sigma)
    IS NOT DISTINCT FROM (ours."table", ours.model, ours.metric, ours.format, ours.alpha, ours.sigma)
ORDER BY line, theirs.metric;
