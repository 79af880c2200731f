-- What each named club can expect. The errors of chances are binomial, with one season's worth added, so that what
-- never happened is not called impossible.
{%- macro chance_se(chance) %}sqrt(({{ chance }} * (1 - {{ chance }}) + 1 / seasons) / seasons){% endmacro %}
{%- set figures = club_figures | length %}
CREATE TEMP TABLE club_sums AS
SELECT cell, entry % teams AS club_number, entry // teams AS line, is_place,
    sum(nullif(total, 'nan')) AS total, sum(seasons) AS seasons
FROM (
    SELECT cell, teams, seasons, unnest(club_places::DOUBLE[] || coalesce(club_totals, [])) AS total,
        unnest(range(len(club_places) + coalesce(len(club_totals), 0))) AS position,
        len(club_places) AS places
    FROM placed JOIN grid USING (cell_id) WHERE first_season < planned_seasons
), LATERAL (
    SELECT position < places AS is_place, if(is_place, position % teams * teams + position // teams, position - places) AS entry
)
GROUP BY ALL;

CREATE TEMP VIEW club_cells AS
FROM grid JOIN club_names USING (clubs) WHERE pooled = (pool IS NOT NULL) AND club_number < teams;

CREATE TABLE club_places AS
SELECT family, setting, cell, {{ setting_keys }}, format, club, (line + 1)::INTEGER AS place,
    total / seasons AS chance, {{ chance_se("chance") }} AS chance_se
FROM club_sums JOIN club_cells USING (cell, club_number) WHERE is_place
ORDER BY cell, sum(line * total) OVER (PARTITION BY cell, club), club, place;

CREATE TABLE club_groups AS
SELECT family, setting, cell, {{ setting_keys }}, format, club, stage, first_place, last_place,
    total / seasons AS chance, {{ chance_se("chance") }} AS chance_se
FROM club_sums JOIN club_cells USING (cell, club_number) JOIN group_places USING (format, teams)
WHERE NOT is_place AND line = {{ 2 * figures }} + group_number
ORDER BY cell, group_number, chance DESC, club;

CREATE TABLE club_chances AS
WITH chances AS (
    SELECT cell, club_number, any_value(seasons) AS seasons,
        sum(total) FILTER (line = 0) / any_value(seasons) AS title,
        sum(total) FILTER (line < top_places) / any_value(seasons) AS top,
        coalesce(sum(total) FILTER (line >= teams - bottom_places), 0) / any_value(seasons) AS relegation,
        sum(line * total) AS depth
    FROM club_sums JOIN grid USING (cell) WHERE is_place GROUP BY cell, club_number
), means AS (
    SELECT cell, club_number,
    {%- for figure in club_figures %}{% set unit = point if loop.first else 1 %}
        any_value(total / seasons / {{ unit }}) FILTER (line = {{ loop.index0 }}) AS {{ figure }},
        sqrt(abs(any_value(total / seasons / {{ unit ** 2 }}) FILTER (line = {{ figures + loop.index0 }}) - {{ figure }} ** 2)
            / (any_value(seasons) - 1)) AS {{ figure }}_se,
    {%- endfor %}
    FROM club_sums WHERE NOT is_place GROUP BY cell, club_number
)
SELECT family, setting, cell, {{ setting_keys }}, format, club, seasons::BIGINT AS seasons,
{%- for prize in ["title", "top", "relegation"] %}
    {{ prize }}, {{ chance_se(prize) }}{{ " * sign(bottom_places)" if prize == "relegation" }} AS {{ prize }}_se,
{%- endfor %}
    top_places, bottom_places, means.* EXCLUDE (cell, club_number)
FROM chances JOIN club_cells USING (cell, club_number) LEFT JOIN means USING (cell, club_number)
ORDER BY cell, depth;
