from arena.web.charts import rating_chart
from tournaments.site.models import RatingPoint


def point(version, rating):
    return RatingPoint(version_id=version, rating=rating, low=rating - 50, high=rating + 50, games=9)


def test_each_line_has_its_version_and_of_two_labels_that_would_collide_the_later_stays():
    points = [*[point(10, 1200)] * 20, point(20, 1600), point(30, 1601)]
    lines = rating_chart(points, {10: 1, 20: 2, 30: 4}).lines
    assert [(line.number, line.is_labelled) for line in lines] == [(1, True), (2, False), (4, True)]
    assert len({line.colour for line in lines}) == 3


def test_a_bots_page_names_the_lines(world, browse):
    version = world.upload("ada", "Mine")
    point(version.pk, 1234).save()
    page = browse().get(version.bot.get_absolute_url()).text
    assert ">v1</text>" in page and "v1: 1234" in page
