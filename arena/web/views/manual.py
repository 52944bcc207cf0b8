"""This view serves the manual, so that a student needs no checkout."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from arena.operations.manual import manual_files
from arena.web import manual


def page(request: HttpRequest, name: str = manual.CONTENTS) -> HttpResponse:
    files, name = manual_files(), name.rstrip("/")
    if any(file.startswith(f"{name}/") for file in files):
        return redirect("manual")
    if name.endswith(".png") and name in files:
        return HttpResponse(files[name].read_bytes(), content_type="image/png")
    if f"{name}.md" not in files:
        raise Http404
    return render(request, "manual.html", {"page": manual.page(name), "chapters": manual.chapters()})
