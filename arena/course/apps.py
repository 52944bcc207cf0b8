from django.apps import AppConfig


class CourseConfig(AppConfig):
    name = "arena.course"

    def ready(self) -> None:
        from arena.course import freezing
        from tournaments.site.contests import signals

        signals.starting.connect(freezing.on_start)
        signals.standings_stored.connect(freezing.on_new_standings)
        signals.ended.connect(freezing.on_end)
