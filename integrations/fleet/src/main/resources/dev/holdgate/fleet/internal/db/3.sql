-- The policy's text, with the files that it names and the hashes of the policies before it.
create table holdgate.policy (
    only_row boolean primary key default true check (only_row),
    revision bigint not null default 1,
    history bytea not null
);

-- The state directories that stood alone before they joined. One's marks and concealed budgets are pseudonyms under its
-- own secret, which nodes use beside the fleet's until those have expired.
create table holdgate.imports (node uuid primary key, secret bytea, until timestamptz not null default now());
