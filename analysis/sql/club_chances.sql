-- Each named club's chance of the title, of a top place and of a bottom place.
-- The errors are binomial, with one season's worth added, so that what never happened is not called impossible.
CREATE TABLE club_chances AS
WITH counts AS (
    SELECT cell, teams, top_places, bottom_places, unnest(range(len(club_places))) AS entry, unnest(club_places) AS times
    FROM placed JOIN grid USING (cell_id) WHERE first_season < planned_seasons
), chances AS (
    SELECT cell, entry // teams AS club_number, sum(times) AS seasons,
        sum(times) FILTER (entry % teams = 0) / sum(times) AS title,
        sum(times) FILTER (entry % teams < top_places) / sum(times) AS top,
        coalesce(sum(times) FILTER (entry % teams >= teams - bottom_places), 0) / sum(times) AS relegation
    FROM counts GROUP BY cell, club_number
)
SELECT family, setting, cell, {{ setting_keys }}, format, club, seasons::BIGINT AS seasons,
{%- for prize in ["title", "top", "relegation"] %}
    {{ prize }}, sqrt(({{ prize }} * (1 - {{ prize }}) + 1 / seasons) / seasons)
        {{- " * sign(bottom_places)" if prize == "relegation" }} AS {{ prize }}_se,
{%- endfor %}
    top_places, bottom_places
FROM chances JOIN grid USING (cell) JOIN club_names USING (clubs, club_number)
ORDER BY cell, title DESC, top DESC, relegation;
