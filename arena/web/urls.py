"""The pages are listed by who may open them. A view itself checks whose bot or tournament it acts on."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, path

from arena.services.access import Role, requires
from arena.web.middleware import View, public
from arena.web.shortened import to_first_game
from arena.web.views import (
    accounts,
    analyses,
    assignments,
    bots,
    class_list,
    copying,
    front,
    human_games,
    knockout,
    losses,
    matches,
    moderation,
    organise,
    submissions,
    teams,
    tournament_settings,
    tournaments,
    trials,
    write,
)

# These pages are open even on a private site.
_FOR_ANYONE = [
    path("login", accounts.log_in, name="login"),
    path("sign-up", accounts.sign_up, name="sign-up"),
    path("link/<str:secret>", accounts.follow_link, name="link"),
    path("erased-accounts", accounts.erased_accounts, name="erased-accounts"),
]
_FOR_VISITORS = [
    path("", front.home, name="home"),
    path("happenings", front.happenings, name="happenings"),
    path("leaderboards/<slug:game_name>", front.standings, name="leaderboard"),
    path("leaderboards/<slug:game_name>/games.csv", front.rated_games, name="rated-games"),
    path("rules/<slug:game_name>", front.rules, name="rules"),
    path("bots", bots.bot_list, name="bots"),
    path("bots/<int:pk>", bots.bot_page, name="bot"),
    path("versions/<int:pk>", bots.version_page, name="version"),
    path("versions/<int:pk>/progress", bots.version_progress, name="version-progress"),
    path("versions/<int:pk>/source.zip", bots.source_zip, name="source"),
    path("versions/<int:pk>/diff", bots.diff, name="diff"),
    path("matches", matches.match_list, name="matches"),
    path("matches/<int:pk>", matches.match_page, name="match"),
    path("matches/<int:pk>/progress", matches.match_progress, name="match-progress"),
    path("matches/<int:pk>/trial", trials.test_result, name="test-result"),
    path("matches/<int:pk>/replay.json", matches.download_json, name="replay-json"),
    path("matches/<int:pk>/replay.html", matches.download_html, name="replay-html"),
    path("matches/<int:pk>/analysis", analyses.progress, {"of": "match"}, name="match-analysis"),
    path("tournaments", tournaments.tournament_list, name="tournaments"),
    path("tournaments/<int:pk>", tournaments.tournament_page, name="tournament"),
    path("tournaments/<int:pk>/live", tournaments.live, name="live"),
    path("tournaments/<int:pk>/games.csv", tournaments.games_csv, name="tournament-games"),
    path("tournaments/<int:pk>/replays.jsonl", tournaments.replays_jsonl, name="tournament-replays"),
    path("tournaments/<int:pk>/ties/<int:number>", knockout.match_up_page, name="tie"),
    path("write", to_first_game, {"page": "editor"}, name="write"),
    path("write/<slug:game_name>", write.editor, name="editor"),
    path("write/<slug:game_name>/test", trials.test_draft, name="test-draft"),
    path("upload/outlook", write.outlook, name="upload-outlook"),
    path("package", write.local, name="package"),
    path("package/<str:name>", write.wheel, name="wheel"),
    path("logout", accounts.log_out, name="logout"),
]
_FOR_USERS = [
    path("bots/<int:pk>/change", bots.change_bot, name="change-bot"),
    path("bots/<int:pk>/delete", moderation.delete, name="delete-bot"),
    path("versions/<int:pk>/activate", bots.activate, name="activate"),
    path("versions/<int:pk>/test", bots.test_version, name="test-version"),
    path("versions/<int:pk>/compare", bots.compare, name="compare"),
    path("versions/<int:pk>/series", bots.series, name="series"),
    path("versions/<int:pk>/analyse", losses.analyse_losses, name="analyse-losses"),
    path("versions/<int:pk>/mistakes", losses.mistakes_page, name="mistakes"),
    path("versions/<int:pk>/mistakes/progress", losses.mistakes_progress, name="mistakes-progress"),
    path("versions/<int:pk>/positions.txt", losses.positions, name="positions"),
    path("matches/<int:pk>/test", trials.play_on, name="play-on"),
    path("matches/<int:pk>/analyse", analyses.ask, {"of": "match"}, name="analyse-match"),
    path("play/<slug:game_name>", human_games.sit_down, name="play"),
    path("tables/<int:pk>", human_games.table_page, name="table"),
    path("tables/<int:pk>/state", human_games.table_state, name="table-state"),
    path("tables/<int:pk>/analyse", analyses.ask, {"of": "table"}, name="analyse-table"),
    path("tables/<int:pk>/analysis", analyses.progress, {"of": "table"}, name="table-analysis"),
    path("tournaments/<int:pk>/enter", tournaments.enter, name="enter"),
    path("tournaments/<int:pk>/withdraw", tournaments.withdraw, name="withdraw"),
    path("tournaments/<int:pk>/disqualify", tournaments.disqualify, name="disqualify"),
    path("tournaments/<int:pk>/practice", tournaments.practise, name="practise"),
    path("upload", write.upload, name="upload"),
    path("account", accounts.account, name="account"),
    path("account/password", accounts.change_password, name="password"),
    path("account/tokens", accounts.make_token, name="tokens"),
    path("account/tokens/<int:pk>/revoke", accounts.revoke_token, name="revoke-token"),
    path("team", teams.own_team, name="team"),
    path("teams/<int:pk>/invitations", teams.invite, name="invite-to-team"),
    path("teams/<int:pk>/invitations/<int:user>/end", teams.end_invitation, name="end-team-invitation"),
    path("teams/<int:pk>/join", teams.join, name="join-team"),
    path("teams/<int:pk>/leave", teams.leave, name="leave-team"),
    path("account/erase", moderation.erase_own, name="erase-own"),
]
_FOR_STAFF = [
    path("tournaments/<int:pk>/disqualify/<int:entrant>", tournaments.reason, name="reason"),
    path("tournaments/<int:pk>/marks.csv", tournaments.grades_csv, name="marks"),
    path("tournaments/<int:pk>/sources.zip", tournaments.sources_zip, name="sources"),
    path("tournaments/<int:pk>/marks", submissions.grades_page, name="marks-page"),
    path("tournaments/<int:pk>/submissions/<int:user>", submissions.set_grade, name="submission"),
    path("tournaments/<int:pk>/submissions/<int:user>/accept", submissions.accept, name="accept"),
    path("tournaments/<int:pk>/gradebook.csv", submissions.gradebook_csv, name="gradebook"),
    path("tournaments/<int:pk>/extensions", assignments.extend, name="extensions"),
    path(
        "tournaments/<int:pk>/extensions/<int:extension>/take-back", assignments.take_back, name="take-back"
    ),
    path("tournaments/<int:pk>/copying", copying.report, name="copying"),
    path("tournaments/<int:pk>/copying/progress", copying.progress, name="copying-progress"),
    path("tournaments/<int:pk>/copying/<int:first>/<int:second>", copying.pair_page, name="similar-pair"),
    path("organise/teams", teams.all_teams, name="teams"),
    path("organise/class", class_list.class_list, name="class-list"),
]
_FOR_ORGANISERS = [
    path("bots/<int:pk>/reveal", bots.reveal, name="reveal"),
    path("tournaments/new/<slug:game_name>", tournament_settings.create, name="new-tournament"),
    path("tournaments/new/<slug:game_name>/estimate", tournament_settings.estimate, name="estimate"),
    path("tournaments/<int:pk>/clone", tournaments.clone, name="clone"),
    path("tournaments/<int:pk>/edit", tournament_settings.edit, name="edit-tournament"),
    path("tournaments/<int:pk>/hand-in", assignments.submit_for, name="hand-in"),
    path("tournaments/<int:pk>/regrade", tournament_settings.regrade, name="regrade"),
    path(
        "tournaments/<int:pk>/submissions/<int:user>/version",
        submissions.choose_version,
        name="choose-version",
    ),
    path("tournaments/<int:pk>/submissions/<int:user>/team", submissions.change_team, name="change-team"),
    path("tournaments/<int:pk>/show", knockout.show, name="show"),
    path("tournaments/<int:pk>/show/<int:told>", knockout.scenes, name="scenes"),
    path("tournaments/<int:pk>/reveal", knockout.reveal_all, name="reveal-ties"),
    path("organise/teams/assign", teams.assign, name="assign-team"),
    path("organise/class/upload", class_list.upload, name="class-upload"),
    path("organise/class/confirm", class_list.confirm, name="class-confirm"),
    path("organise/class/links", class_list.password_links, name="class-links"),
    path("organise/class/<int:pk>", class_list.student, name="student"),
    path("organise/class/<int:pk>/details", class_list.correct_student, name="correct-student"),
    path("organise", organise.policy, name="organise"),
    path("organise/invitations", organise.invite, name="invite"),
    path("organise/invitations/<int:pk>/withdraw", organise.withdraw_invitation, name="withdraw-invitation"),
    path("organise/users", organise.users, name="users"),
    path("organise/users/<int:pk>/appoint", organise.appoint, name="appoint"),
    path("organise/users/<int:pk>/link", organise.password_link, name="password-link"),
    path("organise/users/<int:pk>", moderation.rename_person, name="person"),
    path("organise/users/<int:pk>/suspend", moderation.suspend, name="suspend"),
    path("organise/users/<int:pk>/erase", moderation.erase_person, name="erase-person"),
    path("organise/teams/<int:pk>", moderation.rename_team, name="moderate-team"),
    path("organise/status", organise.status, name="status"),
]


def _guarded(guard: Callable[[View], View], pages: list[URLPattern]) -> list[URLPattern]:
    return [URLPattern(page.pattern, guard(page.callback), page.default_args, page.name) for page in pages]


urlpatterns = [
    *_guarded(login_not_required, _FOR_ANYONE),
    *_guarded(public, _FOR_VISITORS),
    *_FOR_USERS,
    *_guarded(requires(Role.STAFF), _FOR_STAFF),
    *_guarded(requires(Role.ORGANISER), _FOR_ORGANISERS),
    # This page is for users too. It comes last, since its verb would match the addresses of other pages.
    path("tournaments/<int:pk>/<slug:verb>", tournaments.control, name="control"),
]
