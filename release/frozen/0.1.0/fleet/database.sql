--
-- PostgreSQL database dump
--

\restrict PpZrZMcVUtwNtfachA4HuVLchRSqsXnoVu5PAkQT0Tx9ujDFY1XDDePkvkzp60g

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: holdgate; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA holdgate;


--
-- Name: settle(uuid, bigint[], bigint[], bigint[]); Type: FUNCTION; Schema: holdgate; Owner: -
--

CREATE FUNCTION holdgate.settle(_run uuid, _numbers bigint[], _bytes bigint[], _acts bigint[]) RETURNS void
    LANGUAGE sql
    AS $$
    with settled as (
        delete from holdgate.slices s using unnest(_numbers, _bytes, _acts) used(number, bytes, acts)
        where s.run = _run and s.number = used.number
        returning s.budget, s.lasts, used.bytes, used.acts
    )
    insert into holdgate.spent as s
    select budget, date_bin(max(lasts) / 32, now(), 'epoch'), now(), now() + max(lasts), sum(bytes), sum(acts)
    from settled where bytes > 0 or acts > 0 group by budget order by budget
    on conflict (budget, bucket) do update set
        latest = greatest(s.latest, excluded.latest),
        until = greatest(s.until, excluded.until),
        bytes = s.bytes + excluded.bytes,
        acts = s.acts + excluded.acts
$$;


--
-- Name: take_slice(uuid, uuid, bigint, bytea, interval, bigint[], bigint[], bigint[]); Type: FUNCTION; Schema: holdgate; Owner: -
--

CREATE FUNCTION holdgate.take_slice(_node uuid, _run uuid, _number bigint, _budget bytea, _lasts interval, _most bigint[], _need bigint[], _want bigint[]) RETURNS TABLE(bytes bigint, acts bigint)
    LANGUAGE plpgsql
    AS $$
declare
    bytes_left numeric;
    acts_left numeric;
    since timestamptz;
begin
    perform pg_advisory_xact_lock(1752132708, get_byte(_budget, 0));
    since := clock_timestamp() - _lasts;
    select _most[1] - coalesce(sum(used.bytes), 0), _most[2] - coalesce(sum(used.acts), 0) into bytes_left, acts_left
    from (
        select s.bytes, s.acts from holdgate.spent s where s.budget = _budget and s.latest >= since
        union all
        select s.bytes, s.acts from holdgate.slices s join holdgate.nodes n on n.id = s.node
        where s.budget = _budget and n.seen + n.lease_ms * interval '1 ms' >= since
    ) used;
    if bytes_left >= _need[1] and acts_left >= _need[2] then
        bytes := greatest(_need[1], least(_want[1], div(bytes_left, 4)));
        acts := greatest(_need[2], least(_want[2], div(acts_left, 4)));
        insert into holdgate.slices values (_run, _number, _node, _budget, bytes, acts, _lasts);
        return next;
    end if;
end $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: evidence; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.evidence (
    act text NOT NULL,
    record bigint NOT NULL,
    digest bytea NOT NULL,
    policy_epoch bigint NOT NULL,
    revocation_epoch bigint NOT NULL,
    disk boolean NOT NULL,
    rules text[] NOT NULL,
    until timestamp with time zone NOT NULL
);


--
-- Name: fleet; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.fleet (
    only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    policy_epoch bigint DEFAULT 0 NOT NULL,
    policy bytea,
    revocation_epoch bigint DEFAULT 0 NOT NULL,
    CONSTRAINT fleet_only_row_check CHECK (only_row)
);


--
-- Name: marks; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.marks (
    mark bytea NOT NULL,
    act text NOT NULL,
    until timestamp with time zone NOT NULL
);


--
-- Name: migrations; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.migrations (
    version integer NOT NULL,
    applied timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: nodes; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.nodes (
    id uuid NOT NULL,
    run uuid NOT NULL,
    leased boolean DEFAULT false NOT NULL,
    lease_ms bigint DEFAULT 0 NOT NULL,
    seen timestamp with time zone DEFAULT now() NOT NULL,
    policy_epoch bigint DEFAULT 0 NOT NULL,
    revocation_epoch bigint DEFAULT 0 NOT NULL,
    checkpoint text
)
WITH (fillfactor='50');


--
-- Name: pins; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.pins (
    key bytea NOT NULL,
    pin text NOT NULL
);


--
-- Name: revocations; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.revocations (
    key bytea NOT NULL,
    scope text NOT NULL,
    name bytea NOT NULL
);


--
-- Name: secret; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.secret (
    only_row boolean DEFAULT true NOT NULL,
    key bytea NOT NULL,
    CONSTRAINT secret_only_row_check CHECK (only_row)
);


--
-- Name: slices; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.slices (
    run uuid NOT NULL,
    number bigint NOT NULL,
    node uuid NOT NULL,
    budget bytea NOT NULL,
    bytes bigint NOT NULL,
    acts bigint NOT NULL,
    lasts interval NOT NULL
);


--
-- Name: spent; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.spent (
    budget bytea NOT NULL,
    bucket timestamp with time zone NOT NULL,
    latest timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    bytes numeric NOT NULL,
    acts numeric NOT NULL
);


--
-- Data for Name: evidence; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.evidence VALUES ('fa46314c-5f9c-5100-626e-995707df039f-1', 14, '\x31fcc1459a37180435afb13640b99a805ff82f9e02cc0b46557565b0c26831a8', 1, 5, true, '{tensors}', '2026-12-30 08:09:53.004387+00');
INSERT INTO holdgate.evidence VALUES ('fa46314c-5f9c-5100-626e-995707df039f-2', 19, '\x76f116a836cd1e45e7257cfefe2f42568fd3c7dbca037f52f446398c87fea31b', 1, 5, true, '{tensors}', '2026-12-30 08:09:53.073534+00');


--
-- Data for Name: fleet; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.fleet VALUES (true, '3d0d298a-86c0-4a63-9dee-4e6f609c17f9', 1, '\x0ee26fb57c9c312500abf9023dfa3cec36ec588807c264a7e558f036c6cf4968', 5);


--
-- Data for Name: marks; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.marks VALUES ('\x987a751344ca3e49c29a1095d2ba126447fd94939852521659f0665238d172dc', 'f5f8d162-30d8-7488-fec4-02380c627ca7-8', '2027-01-30 07:09:50.784211+00');
INSERT INTO holdgate.marks VALUES ('\xc6cf93494d42378bf6262698fd4d0a27b6e796ace5e8d074bc0f22a201df6a35', 'f5f8d162-30d8-7488-fec4-02380c627ca7-9', '2027-01-30 07:09:50.804336+00');
INSERT INTO holdgate.marks VALUES ('\x0eb7cb5dd0b489c3e03f578afd8a1c9a7eca532ddacc95f7d1c201d3a5ac97d5', 'f5f8d162-30d8-7488-fec4-02380c627ca7-10', '2027-01-30 07:09:50.81764+00');
INSERT INTO holdgate.marks VALUES ('\x01919ffda60fe0da4cd3fb5685aeef482647ea51e9e1f69c403e6e0cdbd6ce45', 'f5f8d162-30d8-7488-fec4-02380c627ca7-11', '2026-12-31 07:09:50.876056+00');
INSERT INTO holdgate.marks VALUES ('\x5c2d2905cb57dcf1eefb1041822c5e5a7d8fc469c3cfa5b32e692dec501a7770', 'f5f8d162-30d8-7488-fec4-02380c627ca7-11', '2027-01-30 07:09:50.883552+00');
INSERT INTO holdgate.marks VALUES ('\xafdb4d5835dfcf48ecec55726188e6044df0b4f2ffd0a0df0f0813e3d8dd7bee', 'f5f8d162-30d8-7488-fec4-02380c627ca7-12', '2026-12-31 07:09:51.088646+00');
INSERT INTO holdgate.marks VALUES ('\x718f842d84185a7a53b8ca193455ad8b1f1ab62c395694971b8581dc2c9de046', 'f5f8d162-30d8-7488-fec4-02380c627ca7-12', '2027-01-30 07:09:51.092252+00');
INSERT INTO holdgate.marks VALUES ('\x0ecd245fde50ecfedeef736b08b254690e9513bf4f626aaba4f5bfead38e3a53', 'f5f8d162-30d8-7488-fec4-02380c627ca7-13', '2026-12-31 07:09:51.143387+00');
INSERT INTO holdgate.marks VALUES ('\xfafa590eec06869db4d6f24ec397dd9dba72b700ff599f4b8fe5d12a6ab5eb15', 'f5f8d162-30d8-7488-fec4-02380c627ca7-13', '2027-01-30 07:09:51.14889+00');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.migrations VALUES (1, '2026-12-30 07:09:48.499038+00');


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.nodes VALUES ('566adf17-d449-5499-1af1-9b660704fef8', '47a0a727-4773-475d-a252-07517cec2461', false, 3000, '2026-12-30 07:09:53.314789+00', 1, 5, 'holdgate/566adf17-d449-5499-1af1-9b660704fef8
27
HZkoMtfAClQukZGc4306eyuaBm4pxgHSuTFgjMXa8Wo=

— holdgate/566adf17-d449-5499-1af1-9b660704fef8 Q733iwNSm/NtZYJWlXZTl7oR64xULeiTEboYCbIBqekHIoQwWqPQcyjWsZ3eIAzkFmN7wU/gSfg2jjjOqd/3oxrK8ww=
');
INSERT INTO holdgate.nodes VALUES ('d9a654f6-ec7b-d165-fc41-afd2e8bcd72f', '127dfc5e-80c1-4960-b6e9-afba2b618e8a', false, 3000, '2026-12-30 07:09:53.580066+00', 1, 5, 'holdgate/d9a654f6-ec7b-d165-fc41-afd2e8bcd72f
28
bB8iRgoJGLw9xam4iNp6tiy+rd12k0Z7kNhkMYMu/Ho=

— holdgate/d9a654f6-ec7b-d165-fc41-afd2e8bcd72f 7GWq0KF36BrvxBYCorX3bBSyXOK7/M8JjuDMLfjZipUrXCYKdnv/7cPgc7Rgzr4sUpH3i+n18cXuAs+wQf2YGBetAgM=
');
INSERT INTO holdgate.nodes VALUES ('7375f052-3c50-36c0-a495-e5f4bdf9966b', '7692d997-45b1-42f3-95b0-7574fc6b60ae', false, 3000, '2026-12-30 07:09:51.530187+00', 1, 5, 'holdgate/7375f052-3c50-36c0-a495-e5f4bdf9966b
98
+jnBDFNpfNl8rDr69v9QhOaC7TwyKNCf1CCHgwxp6yo=

— holdgate/7375f052-3c50-36c0-a495-e5f4bdf9966b Oxtkk3PTAmwdLLWp8VXBvf+7Y4YPf0WKHkTwVVU33szTW9ubBA+uvHbgSGRBWOCmbhLtsFlP/lccJLpzxkJFewxH1wo=
');


--
-- Data for Name: pins; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.pins VALUES ('\x003d9530f4f591aceea1e69269b6f603d6ace871b32a49d2e27c1b74d93e46a3', '{"address":"stdio:b6321926dd30e48cc1a0fc384a151687a98dc7d30e3bc8a4104e6543748eddcc","server":"shop","tools":{"lookup":{"description":"Finds an order.","inputSchema":{"type":"object"},"name":"lookup"},"refund":{"description":"Refunds an order.","inputSchema":{"properties":{"amount":{"maximum":100,"multipleOf":0.01,"type":"number"},"order":{"type":"string"}},"required":["order","amount"],"type":"object"},"name":"refund"}},"version":1}');


--
-- Data for Name: revocations; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.revocations VALUES ('\x5d31703fd3007459a85070e6e2f2a2ded07b6bb61d93f5ae8646b00b963fdde5', 'TENANT', '\x6d75cc886c6c6572');
INSERT INTO holdgate.revocations VALUES ('\x2068d6ac68206716f52976145771212e51c13d9a86797a39b7827e5e1706f8d9', 'PAYEE', '\x676232396e77626b3630313631333331393236383139');
INSERT INTO holdgate.revocations VALUES ('\xd769394b998a687e4c8ec3601808a12d8e8f69668fad7917693c6039c666c45a', 'TENANT', '\x61636d650d');


--
-- Data for Name: secret; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.secret VALUES (true, '\x4a41c084ca6ec4a06cc3b3b0b0a4c6bb8d4c2bf70c513687107a7194c21a0477');


--
-- Data for Name: slices; Type: TABLE DATA; Schema: holdgate; Owner: -
--



--
-- Data for Name: spent; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.spent VALUES ('\x726cee063bab91307d2daff4357c4496402fccc42a45df5687101f6ba9240293', '2026-12-29 12:00:00+00', '2026-12-30 07:09:50.622134+00', '2027-01-30 07:09:50.622134+00', 8, 2);
INSERT INTO holdgate.spent VALUES ('\x4b1c5645007da95d3a1e6d4ef91b424318bd8b2b6d65e0ba502d56e5c24790e2', '2026-12-29 12:00:00+00', '2026-12-30 07:09:51.526129+00', '2027-01-30 07:09:51.526129+00', 8, 2);
INSERT INTO holdgate.spent VALUES ('\x7067c9c3299251193039f9b973e67c3c05296cc96fc48dd9c7cfddbc47c9241e', '2026-12-29 12:00:00+00', '2026-12-30 07:09:51.526129+00', '2027-01-30 07:09:51.526129+00', 3100, 2);
INSERT INTO holdgate.spent VALUES ('\x9bc5e5d920437fed9df192a63df0fdb9ea74ac192270ef5ce4da7c3fe1243c02', '2026-12-29 12:00:00+00', '2026-12-30 07:09:51.526129+00', '2027-01-30 07:09:51.526129+00', 4, 1);
INSERT INTO holdgate.spent VALUES ('\xc0d554571a8e4de7fc6a6870cb74d75c230a4e7c3c79962ad9eececcf85adcdf', '2026-12-29 12:00:00+00', '2026-12-30 07:09:51.526129+00', '2027-01-30 07:09:51.526129+00', 700, 1);
INSERT INTO holdgate.spent VALUES ('\x8b4892e330250ee6874832a35b1479aca6f71a42d2628fe4c89bb4988104d759', '2026-12-29 12:00:00+00', '2026-12-30 07:09:53.576467+00', '2027-01-30 07:09:53.576467+00', 8, 2);


--
-- Name: evidence evidence_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (act);


--
-- Name: fleet fleet_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.fleet
    ADD CONSTRAINT fleet_pkey PRIMARY KEY (only_row);


--
-- Name: marks marks_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (mark);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: nodes nodes_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);


--
-- Name: pins pins_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.pins
    ADD CONSTRAINT pins_pkey PRIMARY KEY (key);


--
-- Name: revocations revocations_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY (key);


--
-- Name: secret secret_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.secret
    ADD CONSTRAINT secret_pkey PRIMARY KEY (only_row);


--
-- Name: slices slices_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.slices
    ADD CONSTRAINT slices_pkey PRIMARY KEY (run, number);


--
-- Name: spent spent_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.spent
    ADD CONSTRAINT spent_pkey PRIMARY KEY (budget, bucket);


--
-- Name: evidence_until_idx; Type: INDEX; Schema: holdgate; Owner: -
--

CREATE INDEX evidence_until_idx ON holdgate.evidence USING btree (until);


--
-- Name: marks_act_idx; Type: INDEX; Schema: holdgate; Owner: -
--

CREATE INDEX marks_act_idx ON holdgate.marks USING btree (act);


--
-- Name: marks_until_idx; Type: INDEX; Schema: holdgate; Owner: -
--

CREATE INDEX marks_until_idx ON holdgate.marks USING btree (until);


--
-- Name: slices_budget_idx; Type: INDEX; Schema: holdgate; Owner: -
--

CREATE INDEX slices_budget_idx ON holdgate.slices USING btree (budget);


--
-- Name: slices_node_idx; Type: INDEX; Schema: holdgate; Owner: -
--

CREATE INDEX slices_node_idx ON holdgate.slices USING btree (node);


--
-- Name: spent_until_idx; Type: INDEX; Schema: holdgate; Owner: -
--

CREATE INDEX spent_until_idx ON holdgate.spent USING btree (until);


--
-- Name: slices slices_node_fkey; Type: FK CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.slices
    ADD CONSTRAINT slices_node_fkey FOREIGN KEY (node) REFERENCES holdgate.nodes(id);


--
-- PostgreSQL database dump complete
--

\unrestrict PpZrZMcVUtwNtfachA4HuVLchRSqsXnoVu5PAkQT0Tx9ujDFY1XDDePkvkzp60g

