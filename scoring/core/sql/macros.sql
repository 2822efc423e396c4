{# Days since a Monday long ago, so that day_no // 7 numbers the weeks and day_no % 7 is 0 on Mondays. #}
{% macro day_no(moment) %}date_diff('day', DATE '1900-01-01', CAST({{ moment }} AS DATE)){% endmacro %}

{% macro days_between(earlier, later) %}date_diff('day', CAST({{ earlier }} AS DATE), CAST({{ later }} AS DATE)){% endmacro %}

{% macro never() %}TIMESTAMP '9000-01-01 00:00:00'{% endmacro %}

{# The first of anchor, anchor + months, anchor + 2 x months, ... that is not before `day`. #}
{% macro next_renewal(anchor, months, day) %}
{% set terms %}(((year({{ day }}) - year({{ anchor }})) * 12 + month({{ day }}) - month({{ anchor }})) // {{ months }}){% endset %}
CASE
    WHEN {{ anchor }} >= {{ day }} THEN {{ anchor }}
    WHEN {{ anchor }} + {{ terms }} * {{ months }} * INTERVAL 1 MONTH >= {{ day }}
        THEN {{ anchor }} + {{ terms }} * {{ months }} * INTERVAL 1 MONTH
    ELSE {{ anchor }} + ({{ terms }} + 1) * {{ months }} * INTERVAL 1 MONTH
END
{% endmacro %}

{# Narrows a query to the accounts in the table `name`, if one is named. #}
{% macro among(name) %}{% if name %}account_id IN (SELECT account_id FROM {{ name }}){% else %}TRUE{% endif %}{% endmacro %}
