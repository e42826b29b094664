from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lab.errors import LabError, NotFound
from lab.service.ops import accounts
from lab.store.columns import utcnow
from lab.store.database import new_session, transaction
from lab.store.models import Base, LoginLink, Role, SignIn, SignInAttempt
from tests.scripted.fixtures import only_sqlite

PASSWORD = "correct horse"


@pytest.fixture
def session(migrated_lab):
    with new_session() as session:
        yield session


@pytest.fixture
def user(session):
    user = accounts.add_user(session, "Reviewer", Role.SUBMITTER)
    accounts.set_password(session, user, PASSWORD)
    session.commit()
    return user


def test_a_new_admin_has_no_password_that_signs_in(session):
    assert accounts.admin(session) is accounts.admin(session)
    session.commit()
    for password in ["", "admin"]:
        with pytest.raises(LabError, match="name or the password is wrong"):
            accounts.sign_in(session, "admin", password, "10.0.0.1")


def test_a_new_link_ends_the_older_ones_and_works_once(session, user):
    first, second = (accounts.new_login_link(session, user) for _ in range(2))
    with pytest.raises(NotFound, match="withdrawn"):
        accounts.owner_of_link(session, first)
    assert accounts.use_login_link(session, second, "a new password") is user
    session.commit()
    for secret in [first, second]:
        with pytest.raises(NotFound, match="has been used"):
            accounts.use_login_link(session, secret, "another password")
    assert accounts.sign_in(session, " REVIEWER ", "a new password", "10.0.0.1") is user


@pytest.mark.parametrize("is_removed", [True, False])
def test_the_links_that_an_admin_made_end_with_their_role(session, user, is_removed):
    leaver = accounts.add_user(session, "leaver", Role.ADMIN)
    theirs = accounts.new_login_link(session, user, made_by=leaver)
    printed = accounts.new_login_link(session, accounts.admin(session))
    if is_removed:
        accounts.remove_user(session, leaver.id)
    else:
        accounts.set_role(session, leaver.id, Role.SUBMITTER)
    with pytest.raises(NotFound):
        accounts.owner_of_link(session, theirs)
    assert accounts.owner_of_link(session, printed).name == "admin"


def test_a_removed_user_frees_their_name_and_never_their_id(session, user):
    accounts.remove_user(session, user.id)
    namesake = accounts.add_user(session, user.name, Role.VIEWER)
    assert (namesake.id > user.id, accounts.users(session)) == (True, [namesake])
    with pytest.raises(NotFound, match="has been removed"):
        accounts.set_role(session, user.id, Role.ADMIN)


def test_a_sign_in_lasts_while_it_is_used(session, user):
    secret = accounts.begin_sign_in(session, user)

    def after(days):
        session.execute(update(SignIn).values(renewed_at=utcnow() - timedelta(days=days)))
        return accounts.find_sign_in(session, secret)

    found = after(days=29)
    assert [accounts.renew_sign_in(session, found) for _ in "12"] == [True, False]
    assert after(days=31) is None


def test_a_link_expires(session, user):
    secret = accounts.new_login_link(session, user)
    session.execute(update(LoginLink).values(expires_at=utcnow() - timedelta(seconds=1)))
    with pytest.raises(NotFound):
        accounts.owner_of_link(session, secret)


def test_the_database_holds_no_secret(session, user):
    secrets = [PASSWORD, accounts.new_login_link(session, user), accounts.issue_token(session, user, "CI")[1]]
    session.commit()
    with pytest.raises(LabError):
        accounts.sign_in(session, PASSWORD, "typed into the wrong field", "10.0.0.1")
    everything = str([session.execute(select(table)).all() for table in Base.metadata.sorted_tables])
    assert "reviewer" in everything
    assert [secret for secret in secrets if secret in everything] == []


def test_parallel_guesses_are_limited_until_the_window_has_passed(session, user, monkeypatch):
    monkeypatch.setattr(accounts, "ATTEMPTS_FOR_A_NAME", 2)

    def guess(number):
        with transaction() as own, pytest.raises(LabError) as refusal:
            accounts.sign_in(own, "reviewer", f"guess {number}", f"10.0.0.{number}")
        return refusal.type

    with ThreadPoolExecutor(4) as pool:
        refusals = [*pool.map(guess, range(4)), *map(guess, range(4, 7))]
    assert refusals.count(LabError) == 2
    with pytest.raises(accounts.TooManyAttempts):
        accounts.sign_in(session, "reviewer", PASSWORD, "10.0.0.9")

    session.execute(update(SignInAttempt).values(created_at=utcnow() - accounts.ATTEMPT_WINDOW))
    session.commit()
    assert accounts.sign_in(session, "reviewer", PASSWORD, "10.0.0.9") is user


def test_one_address_cannot_try_many_names(session, user, monkeypatch):
    monkeypatch.setattr(accounts, "ATTEMPTS_FROM_AN_ADDRESS", 1)
    with pytest.raises(LabError, match="wrong"):
        accounts.sign_in(session, "first", PASSWORD, "10.0.0.1")
    with pytest.raises(accounts.TooManyAttempts):
        accounts.sign_in(session, "second", PASSWORD, "10.0.0.1")
    assert accounts.sign_in(session, "reviewer", PASSWORD, "10.0.0.2") is user


def test_only_its_owner_or_an_admin_revokes_a_token(session, user):
    token, secret = accounts.issue_token(session, user, "CI")
    other, admin = accounts.add_user(session, "other", Role.SUBMITTER), accounts.admin(session)
    session.commit()
    assert (accounts.tokens(session, other), accounts.tokens(session, admin)) == ([], [token])
    with pytest.raises(NotFound):
        accounts.revoke_token(session, other, token.id)
    assert accounts.owner_of_token(session, secret) is user
    accounts.revoke_token(session, admin, token.id)
    assert accounts.owner_of_token(session, secret) is None


def test_a_removed_user_loses_tokens_and_sessions(session, user):
    _, secret = accounts.issue_token(session, user, "CI")
    key = accounts.begin_sign_in(session, user)
    accounts.remove_user(session, user.id)
    session.commit()
    assert accounts.owner_of_token(session, secret) is None
    assert accounts.find_sign_in(session, key) is None


def test_the_admin_stays_an_admin(session):
    admin = accounts.admin(session)
    with pytest.raises(LabError, match="stays an admin"):
        accounts.set_role(session, admin.id, Role.VIEWER)
    with pytest.raises(LabError, match="stays an admin"):
        accounts.remove_user(session, admin.id)


@only_sqlite
def test_bad_names_and_short_passwords_are_refused(session, user):
    for name, message in [("REVIEWER", "already"), ("", "up to 64"), ("a b", "up to 64")]:
        with pytest.raises(LabError, match=message):
            accounts.add_user(session, name, Role.VIEWER)
    with pytest.raises(LabError, match="at least 8"):
        accounts.set_password(session, user, "short")
