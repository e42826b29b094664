"""Revisions mean what they do in the checkout that a command is run in, whether or not the lab has them."""

from lab.cli.connection import Lab
from lab.service.catalog.uploads import Upload
from lab.service.jobs.submission import JobRequest
from lab.subjects import kinds
from lab.subjects.kinds.kind import HEAD, Kind


def kind_of(lab: Lab, subject: str) -> Kind:
    by_name = kinds.of_name(subject)
    from_git = (
        each.client()
        for each in (() if by_name.reserved_name else lab.repositories())
        if each.name == subject
    )
    return next(from_git, None) or by_name(subject, is_client=True)


def commit_of(kind: Kind, revision: str) -> str:
    """One that is unknown here is left for the lab to look up."""
    draft = kind.in_checkout(revision)
    return (draft and draft.revision) or revision


def pinned(kind: Kind, request: JobRequest) -> JobRequest:
    """With the commit and the source of each revision that is known here. The lab looks up the others."""
    rev = kind.in_checkout(request.rev or HEAD)
    base = kind.in_checkout(request.base) if request.base else None
    reason = None
    if rev and request.needs_default_baseline:
        base = kind.default_baseline(rev)
        reason = " ".join(base.notices)
    changes = {key: draft.revision for key, draft in (("rev", rev), ("base", base)) if draft}
    uploads = [Upload.of(draft) for draft in (rev, base) if draft]
    return request.model_copy(update={**changes, "uploads": uploads, "base_reason": reason})
