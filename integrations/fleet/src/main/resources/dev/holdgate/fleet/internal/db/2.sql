-- What the fleet remembers of its policies' rules, as a state directory's file 'rules' has it.
create table holdgate.rules (only_row boolean primary key default true check (only_row), record bytea not null);

-- Until when something that is kept under a rule's name may be inside its window. Budgets and marks are keyed by
-- hashes, which do not say. The empty name stands for any rule, and covers what was counted before this table.
create table holdgate.counting (rule text primary key, until timestamptz not null);
insert into holdgate.counting
select '', max(until) from (
    select until from holdgate.spent union all select until from holdgate.marks
    union all select now() + lasts from holdgate.slices
) earlier having count(*) > 0;

-- Moves one budget's spending to another.
create function holdgate.merge_budget(_from bytea, _into bytea) returns void language sql as $$
    update holdgate.slices set budget = _into where budget = _from;
    with moved as (delete from holdgate.spent where budget = _from returning *)
    insert into holdgate.spent as s select _into, bucket, latest, until, bytes, acts from moved order by bucket
    on conflict (budget, bucket) do update set
        latest = greatest(s.latest, excluded.latest),
        until = greatest(s.until, excluded.until),
        bytes = s.bytes + excluded.bytes,
        acts = s.acts + excluded.acts
$$;

-- How long until no more than this much of a budget is spent, in milliseconds. It is null or negative if that is so
-- already, and only slices are in the way.
create function holdgate.wait_ms(_budget bytea, _lasts interval, _bytes bigint, _acts bigint)
returns bigint language sql as $$
    select ceil(extract(epoch from max(latest) + _lasts - clock_timestamp()) * 1000)::bigint
    from (
        select latest, sum(bytes) over newer as bytes, sum(acts) over newer as acts
        from holdgate.spent where budget = _budget window newer as (order by latest desc)
    ) since where bytes > _bytes or acts > _acts
$$;

-- Who made each revocation or lift, and why. Every node copies the rows that it has missed into its own log.
create table holdgate.revocation_changes (
    epoch bigint not null,
    key bytea not null,
    wall_ms bigint not null,
    lifted boolean not null,
    scope text not null,
    name bytea not null,
    made_by bytea,
    reason bytea,
    primary key (epoch, key)
);

-- The epoch in which a revocation came into force, unless it is older than that table.
alter table holdgate.revocations add column epoch bigint;
