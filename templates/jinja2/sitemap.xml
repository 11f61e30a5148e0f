{# Django's own template takes ten times as long, for fields that are not used here. -#}
<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{% for page in urlset %}<url><loc>{{ page["location"] }}</loc></url>{% endfor %}</urlset>
