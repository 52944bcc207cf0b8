from django.urls import path
from django.views.generic import RedirectView

urlpatterns = [path("link/<str:secret>", RedirectView.as_view(url="/api/v1/docs"), name="link")]
