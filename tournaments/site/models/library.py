from collections.abc import Collection

from django.db import models

from bots.libraries import Library


class SiteLibrary(models.Model):
    """A library that the site offered at its last start or `arena migrate`, with the fields of `Library`."""

    name = models.CharField(primary_key=True, max_length=200)
    version = models.CharField(max_length=200)
    modules = models.JSONField()
    required_modules = models.JSONField()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "site libraries"

    def __str__(self) -> str:
        return str(self.library)

    @property
    def library(self) -> Library:
        return Library(self.name, self.version, tuple(self.modules), tuple(self.required_modules))


def site_libraries() -> list[Library]:
    return [stored.library for stored in SiteLibrary.objects.all()]


def needs_only(names: Collection[str], field: str = "libraries") -> models.Q:
    """Tells of a job or a version whether these libraries are all that it needs."""
    none = models.Q(**{field: ""})
    # The names hold only letters, digits and hyphens.
    return none | models.Q(**{f"{field}__regex": f"^(({'|'.join(names)})( |$))+$"}) if names else none
