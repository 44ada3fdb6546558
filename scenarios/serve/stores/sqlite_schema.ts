import { STORE_FORMAT } from "./tables.ts";

/** "Bely", which marks the file as a store. */
export const APPLICATION = 0x42656c79;

/**
 * Each experiment fills its units in from its history, when it is next served. Until then it is
 * listed as from an unknown file, so that one which the file leaves out can be deleted.
 */
export const SINCE_FORMAT_1 = `
  drop table if exists reports;
  drop table if exists units;
  delete from snapshots;
  create table large_events (
    experiment integer not null, seq integer not null, decision integer, body blob not null,
    primary key (experiment, seq));
  create index large_decisions on large_events (experiment, decision) where decision is not null;
  create table units (
    experiment integer, unit blob, decision blob, report blob,
    primary key (experiment, unit)) without rowid;
  create table snapshot_parts (
    experiment integer not null, hash text not null, body blob not null,
    primary key (experiment, hash));
  create table definitions (
    name text primary key, file text, body text, deleted real) without rowid;
  insert into definitions (name, file) select name, '' from experiments;
  pragma user_version = ${STORE_FORMAT}`;

export const SCHEMA = `
  begin;
  create table experiments (
    id integer primary key, name text not null unique, key text not null,
    next integer not null default 0, alive real not null default 0);
  create table events (
    experiment integer not null, seq integer not null, decision integer, body blob not null,
    primary key (experiment, seq));
  create index decisions on events (experiment, decision) where decision is not null;
  create table snapshots (experiment integer primary key, body blob not null);
  pragma application_id = ${APPLICATION};
  ${SINCE_FORMAT_1};
  commit`;

export const NEWS =
  "create table if not exists news (id text primary key, experiment integer not null) without rowid";

export const SMALL_CHUNKS = `select seq, decision, body from events
  where experiment = ?1 and seq >= ?2 order by seq limit ?3`;

/** One statement, so that a merge by the writer falls wholly before it or after. */
export const CHUNKS_FROM = `
  select seq, decision, body from events where experiment = ?1 and seq >= ?2
  union all
  select seq, decision, body from large_events where experiment = ?1 and seq >= coalesce(
    (select max(seq) from large_events where experiment = ?1 and seq <= ?2), ?2)
  order by seq limit ?3`;

export const CHUNKS_DECIDING = `
  select seq, decision, body from events where experiment = ?1 and decision between ?2 and ?3
  union all
  select seq, decision, body from large_events where experiment = ?1 and decision between ?2 and ?3
  order by decision`;

export const UNITS = `select value as unit, decision, report
  from json_each(?2) cross join units on experiment = ?1 and units.unit = unhex(value)`;

export const PUT_UNIT = `insert into units values (?, unhex(?), ?, ?) on conflict
  do update set decision = coalesce(excluded.decision, decision), report = excluded.report`;
