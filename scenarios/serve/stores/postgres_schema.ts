import { PATIENCE } from "./postgres_session.ts";
import { STORE_FORMAT } from "./tables.ts";

export const SCHEMA = `
  select pg_advisory_xact_lock(hashtext('belay'), 0);
  create table if not exists belay_format as select 1 as version;
  create table if not exists belay_experiments (
    id integer generated always as identity primary key, name text not null unique,
    key text not null, next bigint not null default 0, alive float8 not null default 0);
  create table if not exists belay_events (
    experiment integer, seq bigint, decision bigint, body bytea not null,
    primary key (experiment, seq));
  create index if not exists belay_decisions on belay_events (experiment, decision)
    where decision is not null;
  create table if not exists belay_snapshots (experiment integer primary key, body bytea not null)`;

/**
 * From format 1, as in SQLite's `SINCE_FORMAT_1`. A server of that format cannot write without
 * belay_reports, and so stops.
 */
export const UPGRADE = `do $$ begin
  perform pg_advisory_xact_lock(hashtext('belay'), 0);
  if (table belay_format) >= ${STORE_FORMAT} then return; end if;
  drop table if exists belay_reports, belay_units;
  truncate belay_snapshots;
  create table belay_large_events (
    experiment integer, seq bigint, decision bigint, body bytea not null,
    primary key (experiment, seq));
  create index belay_large_decisions on belay_large_events (experiment, decision)
    where decision is not null;
  create table belay_units (
    experiment integer, unit bytea, decision bytea, report bytea, primary key (experiment, unit));
  create table belay_snapshot_parts (
    experiment integer, hash text, body bytea not null, primary key (experiment, hash));
  insert into belay_definitions (name, file) select name, '' from belay_experiments
    on conflict do nothing;
  update belay_format set version = ${STORE_FORMAT};
end $$`;

/** A writer of format 1 never reads these, so they may be made beside one. */
export const SHARING = `
  select pg_advisory_xact_lock(hashtext('belay'), 0);
  create table if not exists belay_definitions (
    name text primary key, file text, body text, deleted float8);
  create table if not exists belay_news (id text primary key, experiment integer not null);
  create table if not exists belay_servers (
    pid integer primary key, team text not null, address text not null)`;

/**
 * The server ends the session of a writer that hangs or is cut off, which frees its locks. A scan
 * that cannot be avoided is priced so high that it would be compiled, for a second, at every query.
 */
export const SESSION = `
  set idle_session_timeout = ${PATIENCE};
  set tcp_user_timeout = ${PATIENCE};
  set enable_seqscan = off;
  set jit = off;
  select set_config('synchronous_commit', 'on', false)
    where current_setting('synchronous_commit') = 'off'`;

export function lockOf(name: string): string {
  return `hashtextextended('belay ' || current_schema() || ' ' || ${name}, 0)`;
}

const LOCKS = `select pid, classid::bigint << 32 | objid::bigint as key, objsubid
  from pg_locks where locktype = 'advisory' and granted
    and database = (select oid from pg_database where datname = current_database())`;

/** A server holds a lock on its own number, so a row that it leaves behind means nothing. */
export const JOIN = `
  with gone as (
    delete from belay_servers
    where pid <> pg_backend_pid() and pid not in (select pid from pg_stat_activity))
  insert into belay_servers
  select pg_backend_pid(), $1, regexp_replace($2, '//(0\\.0\\.0\\.0|\\[::\\]):', '//' || coalesce(
    case family(inet_client_addr()) when 6 then '[' || host(inet_client_addr()) || ']'
      else host(inet_client_addr()) end, '127.0.0.1') || ':')
  from pg_advisory_lock(hashtext('belay server'), pg_backend_pid())
  on conflict (pid) do update set team = excluded.team, address = excluded.address`;

export const SURVEY = `
  with locks as materialized (${LOCKS}), servers as (
    select belay_servers.* from belay_servers join locks using (pid) where objsubid = 2
      and key = hashtext('belay server')::bigint << 32 | pid and pid <> pg_backend_pid())
  select (select count(*) from servers where team = $1) as servers, (
    select coalesce(json_agg(listing order by listing.name), '[]') from (
      select name, file, deleted is not null as deleted,
        case when locks.pid is not null then coalesce(address, '') end as owner
      from belay_definitions
        left join locks on objsubid = 1 and key = ${lockOf("name")}
        left join servers using (pid)
      where locks.pid is distinct from pg_backend_pid() or deleted is not null) as listing) as listings`;

export const REMOVE = `
  with head as (update belay_experiments set name = key, next = -1 where name = $1)
  insert into belay_definitions values ($1, $2, null, $3)
  on conflict (name) do update set file = $2, body = null, deleted = $3`;

/** One statement, and so one transaction. Without a row in `head`, it writes nothing. */
export const WRITE = `
  with head as (
    update belay_experiments set next = $3, alive = $4 where id = $1 and next = $2
    returning id
  ), events as (
    insert into belay_events select * from head, unnest($5::bigint[], $6::bigint[], $7::bytea[])
  ), large_events as (
    insert into belay_large_events
    select * from head, unnest($8::bigint[], $9::bigint[], $10::bytea[])
  ), units as (
    insert into belay_units select id, decode(unit, 'hex'), decision, report
    from head, unnest($11::text[], $12::bytea[], $13::bytea[]) as given (unit, decision, report)
    on conflict (experiment, unit) do update
    set decision = coalesce(excluded.decision, belay_units.decision), report = excluded.report
  ), snapshot as (
    insert into belay_snapshots select id, $14::bytea from head where $14::bytea is not null
    on conflict (experiment) do update set body = excluded.body
  ), definition as (
    insert into belay_definitions
    select name, $16::text, $17::text from head join belay_experiments using (id) where $15::boolean
    on conflict (name) do update set file = excluded.file, body = excluded.body, deleted = null
  ) select id from head`;

/** The limit makes each unit a look-up by its key, even before the table has statistics. */
export const UNITS = `select wanted as unit, found.* from unnest($2::text[]) as wanted, lateral (
  select decision, report from belay_units
  where experiment = $1 and unit = decode(wanted, 'hex') limit 1) as found`;

export const SMALL_CHUNKS = `select seq, decision, body from belay_events
  where experiment = $1 and seq >= $2 order by seq limit $3`;

/** One statement, so that a merge by the writer falls wholly before it or after. */
export const CHUNKS_FROM = `(${SMALL_CHUNKS}) union all (
  select seq, decision, body from belay_large_events where experiment = $1 and seq >= coalesce(
    (select max(seq) from belay_large_events where experiment = $1 and seq <= $2), $2)
  order by seq limit $3) order by seq limit $3`;

export const CHUNKS_DECIDING = `
  select seq, decision, body from belay_events where experiment = $1 and decision between $2 and $3
  union all
  select seq, decision, body from belay_large_events
  where experiment = $1 and decision between $2 and $3 order by decision`;

export const MERGE = `
  with added as (
    insert into belay_large_events values ($1, $2, $3, $4) on conflict do nothing returning 1
  ), dropped as (
    delete from belay_events where experiment = $1 and seq >= $2 and seq < $5 and exists (table added)
  ) table added`;
