--
-- PostgreSQL database dump
--

\restrict WOC8Az7hl8OJddEHeOi7WifNp6t7kTWxWAESiJ5zCGFbFI2jEz4KAlrdJVmJfBQ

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
-- Name: merge_budget(bytea, bytea); Type: FUNCTION; Schema: holdgate; Owner: -
--

CREATE FUNCTION holdgate.merge_budget(_from bytea, _into bytea) RETURNS void
    LANGUAGE sql
    AS $$
    update holdgate.slices set budget = _into where budget = _from;
    with moved as (delete from holdgate.spent where budget = _from returning *)
    insert into holdgate.spent as s select _into, bucket, latest, until, bytes, acts from moved order by bucket
    on conflict (budget, bucket) do update set
        latest = greatest(s.latest, excluded.latest),
        until = greatest(s.until, excluded.until),
        bytes = s.bytes + excluded.bytes,
        acts = s.acts + excluded.acts
$$;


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


--
-- Name: wait_ms(bytea, interval, bigint, bigint); Type: FUNCTION; Schema: holdgate; Owner: -
--

CREATE FUNCTION holdgate.wait_ms(_budget bytea, _lasts interval, _bytes bigint, _acts bigint) RETURNS bigint
    LANGUAGE sql
    AS $$
    select ceil(extract(epoch from max(latest) + _lasts - clock_timestamp()) * 1000)::bigint
    from (
        select latest, sum(bytes) over newer as bytes, sum(acts) over newer as acts
        from holdgate.spent where budget = _budget window newer as (order by latest desc)
    ) since where bytes > _bytes or acts > _acts
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: counting; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.counting (
    rule text NOT NULL,
    until timestamp with time zone NOT NULL
);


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
-- Name: imports; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.imports (
    node uuid NOT NULL,
    secret bytea,
    until timestamp with time zone DEFAULT now() NOT NULL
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
-- Name: policy; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.policy (
    only_row boolean DEFAULT true NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    history bytea NOT NULL,
    CONSTRAINT policy_only_row_check CHECK (only_row)
);


--
-- Name: revocation_changes; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.revocation_changes (
    epoch bigint NOT NULL,
    key bytea NOT NULL,
    wall_ms bigint NOT NULL,
    lifted boolean NOT NULL,
    scope text NOT NULL,
    name bytea NOT NULL,
    made_by bytea,
    reason bytea
);


--
-- Name: revocations; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.revocations (
    key bytea NOT NULL,
    scope text NOT NULL,
    name bytea NOT NULL,
    epoch bigint
);


--
-- Name: rules; Type: TABLE; Schema: holdgate; Owner: -
--

CREATE TABLE holdgate.rules (
    only_row boolean DEFAULT true NOT NULL,
    record bytea NOT NULL,
    CONSTRAINT rules_only_row_check CHECK (only_row)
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
-- Data for Name: counting; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.counting VALUES ('tensors', '2027-02-02 21:54:37.756405+00');
INSERT INTO holdgate.counting VALUES ('orders', '2027-02-02 21:54:37.920551+00');
INSERT INTO holdgate.counting VALUES ('state', '2027-01-02 00:54:37.987953+00');
INSERT INTO holdgate.counting VALUES ('payouts', '2027-02-02 21:54:37.997308+00');


--
-- Data for Name: evidence; Type: TABLE DATA; Schema: holdgate; Owner: -
--



--
-- Data for Name: fleet; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.fleet VALUES (true, '8073c8c7-de99-4249-9e28-2b375a3463f8', 2, '\x8289cde84a1d8d1e7f2a59469af28c16c84320625acf00aac178137bac57c813', 5);


--
-- Data for Name: imports; Type: TABLE DATA; Schema: holdgate; Owner: -
--



--
-- Data for Name: marks; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.marks VALUES ('\x852cd39254a0815f158a9ed0cf804c976c9e97b61f08499453ac2662cbf0e46f', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-7', '2027-01-31 23:24:37.9241+00');
INSERT INTO holdgate.marks VALUES ('\x357d246a5e36010c77303f1a0c098fb6eb58c9908da8ecdc1eaa5ab21508558f', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-8', '2027-01-31 23:24:37.940975+00');
INSERT INTO holdgate.marks VALUES ('\xb2edf19b025eb53e1df898154ee7d2932f9aab44f99b8cd6b1e94cbfb381eb2f', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-9', '2027-01-31 23:24:37.952396+00');
INSERT INTO holdgate.marks VALUES ('\x054fcea0d9e8dcf42a33a27f13bea982669a7dfe32fca0311a73dea7b3584edf', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-10', '2027-01-01 23:24:37.99261+00');
INSERT INTO holdgate.marks VALUES ('\x4b5e1d7f80165ac7b64295e207271ece89cde8738ac0ecbf282ec4e4115da58d', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-10', '2027-01-31 23:24:37.999047+00');
INSERT INTO holdgate.marks VALUES ('\x48698f9e48113133a7ebc59648d8544b5b4627f475acd401ca3a30a0feae148a', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-11', '2027-01-01 23:24:38.126173+00');
INSERT INTO holdgate.marks VALUES ('\x4837664c0d4991daa0560f27895805dbd1253eeaad42e71b732933f9f2f3642a', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-11', '2027-01-31 23:24:38.131417+00');
INSERT INTO holdgate.marks VALUES ('\x88399fd0e26263073014a795036e0ed83623878ab08b522535ae01e2f6f0e98c', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-12', '2027-01-01 23:24:38.18152+00');
INSERT INTO holdgate.marks VALUES ('\x9404a42b2532b2fb0edb729852e27abca656c2d378704ecba584c5283430bbc8', 'b7852e17-aaff-7cfe-1f22-abf128dfbe49-12', '2027-01-31 23:24:38.183418+00');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.migrations VALUES (1, '2026-12-31 23:24:36.261291+00');
INSERT INTO holdgate.migrations VALUES (2, '2026-12-31 23:24:36.261291+00');
INSERT INTO holdgate.migrations VALUES (3, '2026-12-31 23:24:36.261291+00');


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.nodes VALUES ('75cbc308-3538-e15f-d422-11d66401ff56', '935f62d8-f6d3-421f-84aa-0a2c9db59052', false, 3000, '2026-12-31 23:24:38.836568+00', 2, 5, 'holdgate/75cbc308-3538-e15f-d422-11d66401ff56
100
mcj2ASA5n6ei+1GeUPNBRAfp9trvWK7e+GkKa/hEjXo=

— holdgate/75cbc308-3538-e15f-d422-11d66401ff56 CXLySZ536t3BxfpjEjxVO3y1F++dW0bukGXK2xynuMDacC4t035vKYoPfl0ejCrD7RrN+kQVgxLwvsGnfQoLzcuPnQA=
');


--
-- Data for Name: pins; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.pins VALUES ('\x003d9530f4f591aceea1e69269b6f603d6ace871b32a49d2e27c1b74d93e46a3', '{"address":"stdio:b6321926dd30e48cc1a0fc384a151687a98dc7d30e3bc8a4104e6543748eddcc","server":"shop","tools":{"lookup":{"description":"Finds an order.","inputSchema":{"type":"object"},"name":"lookup"},"refund":{"description":"Refunds an order.","inputSchema":{"properties":{"amount":{"maximum":100,"multipleOf":0.01,"type":"number"},"order":{"type":"string"}},"required":["amount","order"],"type":"object"},"name":"refund"}},"variants":{},"version":2}');


--
-- Data for Name: policy; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.policy VALUES (true, 2, '\x860158208289cde84a1d8d1e7f2a59469af28c16c84320625acf00aac178137bac57c81358206b5c26680c9f3192d992f78aba90989320585569da5ac5e87f72902ef0975495590339830179033376657273696f6e3a20310a64657374696e6174696f6e733a0a20206170703a207b747970653a2063616c6c65727d0a202062616e6b3a207b747970653a20687474702c20616464726573733a2027687474703a2f2f62616e6b2e6578616d706c65277d0a72756c65733a0a20202d207b6e616d653a20666c6f6174732c206566666563743a20616c6c6f772c20636c6173733a20414343454c455241544f525f4547524553532c20746f3a206170702c206275646765743a207b616374733a20322c207065723a2074656e616e742c2077696e646f773a203331647d7d0a20202d207b6e616d653a206c617267652c206566666563743a207265766965772c20636c6173733a20414343454c455241544f525f4547524553532c20746f3a206170702c207768656e3a206163742e6279746573203e20313032347d0a20202d206e616d653a20636861740a202020206566666563743a20616c6c6f770a20202020636c6173733a20444154415f4558504f52540a20202020746f3a206170700a20202020636f6e74656e743a205b7b6e616d653a2073736e2c207061747465726e3a20275c647b337d2d5c647b327d2d5c647b347d272c20616374696f6e3a2064656e797d5d0a20202d207b6e616d653a206f72646572732c206566666563743a20616c6c6f772c20636c6173733a20544f4f4c5f494e564f4b452c20746f6f6c3a206f726465722c206f6e63653a207b617267733a2069642c2077696e646f773a203331647d7d0a20202d206e616d653a207061796f7574730a202020206566666563743a20616c6c6f770a20202020636c6173733a205041594d454e540a20202020746f3a2062616e6b0a202020207370656e64696e673a205b7b63757272656e63793a204555522c20616d6f756e743a20353030302c207065723a2070617965652c2077696e646f773a203331647d5d0a202020206f6e63653a207b617267733a205b616d6f756e742c2063757272656e63792c2070617965722c2070617965655d2c2077696e646f773a203331647d0a20202d207b6e616d653a2073686f702c206566666563743a20616c6c6f772c20636c6173733a204d43505f43414c4c2c207365727665723a2073686f707d0a80815820490b51bbc3205184b687d1555807b6849e12ea07d71abb18d11eb13394b784ef80');


--
-- Data for Name: revocation_changes; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.revocation_changes VALUES (1, '\xe6aed15323eb24c275fa61724f78d0063226ba3dd428ae4e802416d853b64b28', 1798759478208, false, 'TENANT', '\x6dc3bc6c6c6572', '\x616e6e', '\x556e7061696420696e766f696365');
INSERT INTO holdgate.revocation_changes VALUES (2, '\x2068d6ac68206716f52976145771212e51c13d9a86797a39b7827e5e1706f8d9', 1798759478230, false, 'PAYEE', '\x676232396e77626b3630313631333331393236383139', '\x616e6e', '\x');
INSERT INTO holdgate.revocation_changes VALUES (3, '\x39f2edcad5b43bcfc97bad2b242f1390a6ed728d26cad4f62e0152a109d73afb', 1798759478253, false, 'AGENT', '\x726f677565', '\x616e6e', '\x');
INSERT INTO holdgate.revocation_changes VALUES (4, '\x575debed62195cf86895b19cd804f6202c8c8dd7594251732520036461a460f5', 1798759478268, false, 'TENANT', '\x706172646f6e6564', '\x616e6e', '\x');
INSERT INTO holdgate.revocation_changes VALUES (5, '\x575debed62195cf86895b19cd804f6202c8c8dd7594251732520036461a460f5', 1798759478289, true, 'TENANT', '\x706172646f6e6564', '\x626f62', '\x50616964');


--
-- Data for Name: revocations; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.revocations VALUES ('\xe6aed15323eb24c275fa61724f78d0063226ba3dd428ae4e802416d853b64b28', 'TENANT', '\x6dc3bc6c6c6572', 1);
INSERT INTO holdgate.revocations VALUES ('\x2068d6ac68206716f52976145771212e51c13d9a86797a39b7827e5e1706f8d9', 'PAYEE', '\x676232396e77626b3630313631333331393236383139', 2);
INSERT INTO holdgate.revocations VALUES ('\x39f2edcad5b43bcfc97bad2b242f1390a6ed728d26cad4f62e0152a109d73afb', 'AGENT', '\x726f677565', 3);


--
-- Data for Name: rules; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.rules VALUES (true, '\x846e686f6c64676174652072756c65730159018882838666666c6f6174736774656e736f727360784037326263366432353238333333646638393936376538396531613963313863383064346634646132663839316435626132313464353066643063336164303035828265636c6173738172414343454c455241544f525f4547524553538262746f81636170700086666f7264657273666f726465727360784037623236313937303737613561646162303434376336313566636631386661663962633965336461636130646365303633623534323037373235393531336161828265636c617373816b544f4f4c5f494e564f4b458264746f6f6c81656f726465720086677061796f757473677061796f75747360784036393437646234323861623731323832636463303965653364343239383739326663356538313831616631303837636535396230363531303865623538393261828265636c61737381675041594d454e548262746f816462616e6b008482656167656e748082656d6f64656c80826674656e616e74808262746f82636170706462616e6b1a327a8f8c');


--
-- Data for Name: secret; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.secret VALUES (true, '\x784b83469a85f3d706e6a43202c1ab86df87c9f963066cb684700e4c48cb3a41');


--
-- Data for Name: slices; Type: TABLE DATA; Schema: holdgate; Owner: -
--



--
-- Data for Name: spent; Type: TABLE DATA; Schema: holdgate; Owner: -
--

INSERT INTO holdgate.spent VALUES ('\x294bda306c825537d593bdeefd80c39a930563ee9d43d22e0adf6dd60dd193fd', '2026-12-31 10:30:00+00', '2026-12-31 23:24:38.828703+00', '2027-01-31 23:24:38.828703+00', 700, 1);
INSERT INTO holdgate.spent VALUES ('\x726cee063bab91307d2daff4357c4496402fccc42a45df5687101f6ba9240293', '2026-12-31 10:30:00+00', '2026-12-31 23:24:38.828703+00', '2027-01-31 23:24:38.828703+00', 8, 2);
INSERT INTO holdgate.spent VALUES ('\x9bc5e5d920437fed9df192a63df0fdb9ea74ac192270ef5ce4da7c3fe1243c02', '2026-12-31 10:30:00+00', '2026-12-31 23:24:38.828703+00', '2027-01-31 23:24:38.828703+00', 4, 1);
INSERT INTO holdgate.spent VALUES ('\xb39b4294d2bced20409d7c5e7f085a3dc8faf686490d16572356b7cf97520fa3', '2026-12-31 10:30:00+00', '2026-12-31 23:24:38.828703+00', '2027-01-31 23:24:38.828703+00', 3100, 2);
INSERT INTO holdgate.spent VALUES ('\xf10c60a99c24a7e0e2c58313ca0fb475e892102627ab135454869932767f1071', '2026-12-31 10:30:00+00', '2026-12-31 23:24:38.828703+00', '2027-01-31 23:24:38.828703+00', 8, 2);


--
-- Name: counting counting_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.counting
    ADD CONSTRAINT counting_pkey PRIMARY KEY (rule);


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
-- Name: imports imports_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (node);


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
-- Name: policy policy_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.policy
    ADD CONSTRAINT policy_pkey PRIMARY KEY (only_row);


--
-- Name: revocation_changes revocation_changes_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.revocation_changes
    ADD CONSTRAINT revocation_changes_pkey PRIMARY KEY (epoch, key);


--
-- Name: revocations revocations_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY (key);


--
-- Name: rules rules_pkey; Type: CONSTRAINT; Schema: holdgate; Owner: -
--

ALTER TABLE ONLY holdgate.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (only_row);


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

\unrestrict WOC8Az7hl8OJddEHeOi7WifNp6t7kTWxWAESiJ5zCGFbFI2jEz4KAlrdJVmJfBQ

