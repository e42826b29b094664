"""The lab's use cases. The dashboard, the command line and the workers are thin callers of these.

A function that takes a `session` leaves the commit to its caller, and workers are woken after that commit.
Bad input raises `lab.errors.LabError`, or its subclass `NotFound`; roll back, and nothing is stored.
`lab.store.database.get(session, Model, id)` fetches any one record.

    startup      prepare: migrate, add the bundled corpus and the first schedule, queue the demo
    corpora      add, latest, newest_versions, versions
    jobs         submit a JobRequest, cancel, retry, recent, progress
    reports      report: a job's state and verdict, as `lab compare` and the API give it
    comparisons  summary, changes (paged, worst first); settle ends a job whose runs have ended
    alerts       recent, unresolved, for_job, set_state
    findings     what each alert is about
    hindsight    whether a later job finds that accepted, or over
    tolerances   metrics_of a corpus, save
    notifications  send the alerts of schedules through Apprise
    stored_runs  recent, compare any two
    explanations  request a case's IR and code; work_once makes them
    kits         pack what a run compiled from, and compile_from it anywhere
    history      names, series (each metric over patches), case_series
    schedules    save a ScheduleRequest, delete, every, run_now, fire_due
    fleet        heartbeat, leave, live_workers, last_beat, wake
    nights       follow_up: look for a trend in a night's history (trends), or for its culprit (bisections)
    sweeper      sweep: recover from dead workers and lost messages
    retention    tidy: expire old per-case results, and prune the embedded broker
    queue        a job's position and seconds_left
    monitoring   exposition: the metrics that Prometheus reads
    browsing     a comparison's changes in any order, their distribution, one case on both sides
    status       workers, queue and last beat
    accounts     users, passwords, tokens and login links
    builds       register and find the builds of other subjects, and launch one
    imports      store what JMH or LNT measured
    uploads      the source of a commit that the lab does not have

Behind those, in the order in which a job meets them:

    patches      resolve a revision, apply a diff, check flags
    runs         share or create a run, move it through its stages, store its results
    leases       claim, renew and complete a shard
    work         what a worker does with a shard
    workloads    the command and the files of a run's subject
    stages       what the subject is asked in each stage
    timings      queue a comparison's pairs, and add what they found
    summaries    read and write what a comparison found
    broker       the Celery application
"""
