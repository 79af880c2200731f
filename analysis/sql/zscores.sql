-- Each metric standardised across the formats of a setting, then averaged over alpha and sigma.
-- It is null where no setting has a spread.
CREATE TABLE zscores AS
WITH scores AS (
    SELECT entry, number, estimate(z, replicate) AS z, error_of(z, replicate) AS se FROM standings GROUP BY entry, number
), wide AS (
    SELECT entry,
    {%- for metric in metrics %}
        any_value(z) FILTER (number = {{ loop.index0 }}) AS "{{ metric }}",
        any_value(se) FILTER (number = {{ loop.index0 }}) AS {{ metric }}_se,
    {%- endfor %}
    FROM scores GROUP BY entry
)
SELECT families.*, among, format, rounds, matches, settings, wide.* EXCLUDE (entry)
FROM wide JOIN entries USING (entry) JOIN families USING (family)
WHERE among <> 'added'
ORDER BY among DESC, family, kendall_tau DESC, position;
