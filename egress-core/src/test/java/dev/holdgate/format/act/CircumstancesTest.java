package dev.holdgate.format.act;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.upokecenter.cbor.CBORObject;
import dev.holdgate.Attestation;
import dev.holdgate.Custody;
import dev.holdgate.Delegation;
import dev.holdgate.Intent;
import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Chain;
import dev.holdgate.data.Circumstances;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Names;
import dev.holdgate.data.User;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CircumstancesTest {
    private static final Intent PLAIN = Intent.to("d");
    private static final String BUNDLE = new Digest(1, 2, 3, 4).toString();
    private static final Delegation ROOT = Delegation.of("t", "a");
    private static final Appraisal APPROVED =
            new Appraisal.Approved(BUNDLE, "iss", "key", 5, 6, List.of(new Appraisal.Gpu("1", "m", "d", "v")), 0);
    private static final Intent FULL = PLAIN.user(
                    "alice", User.MAX_DEADLINE, User.recorded("alice").stillAuthorised())
            .runtime("vllm")
            .dataClass("health")
            .residency(List.of("EU", "CH"))
            .instructionSources(List.of("user", "system", "user"))
            .retrievalSources(List.of("wiki"))
            .memorySources(List.of())
            .devices(List.of("1"))
            .delegation(ROOT.onlyTo("d", "e").delegate("b").onlyFor("p").onlyDataClasses())
            .attestation(Attestation.of(APPROVED), Attestation.of(new Appraisal.Rejected(BUNDLE, "why")));

    private static byte[] encode(Intent intent) {
        Subject subject = new Subject(ConsequenceClass.DATA_EXPORT, Custody.HOST, 1, null, Map.of());
        return DescriptorCodec.encode(new Descriptor(new ActId(new UUID(0, 0), 1), intent, null, subject));
    }

    private static String hex(Intent intent) {
        return HexFormat.of().formatHex(encode(intent));
    }

    @Test
    void anIntentWithoutThemHasNoKeyForThemAndNoObjectOfItsOwn() {
        Intent intent = PLAIN.purpose("p").model("m").tenant("t");

        assertThat(intent.circumstances()).isSameAs(Circumstances.NONE);
        assertThat(hex(intent)).contains("02a400616401617002616d03617403f7");
        assertThat(hex(intent.agent("a"))).contains("02a500616401617002616d03617404616103f7");
    }

    @Test
    void labelsAndTheRequestHaveOneEncodingAndReadBack() throws MalformedCborException {
        Intent intent =
                PLAIN.label("tier", "paid").request("r-1").label("z", "1").label("tier", "free");

        CBORObject written = CBORObject.DecodeFromBytes(encode(intent)).get(2);

        assertThat(HexFormat.of().formatHex(written.EncodeToBytes())).isSubstringOf(hex(intent));
        assertThat(written.get(15).ToJSONString()).isEqualTo("{\"z\":\"1\",\"tier\":\"free\"}");
        assertThat(DescriptorCodec.decode(encode(intent)).intent())
                .isEqualTo(PLAIN.label("z", "1").label("tier", "free").request("r-1"))
                .returns(Map.of("tier", "free", "z", "1"), Intent::labels)
                .returns(Optional.of("r-1"), Intent::request);
        assertThat(encode(PLAIN.request("r-1"))).hasSize(encode(PLAIN).length + 2 + "r-1".length());
    }

    @Test
    void labelsAndTheRequestHaveLimits() {
        Intent full =
                IntStream.range(0, 32).boxed().reduce(PLAIN, (some, i) -> some.label("k" + i, "v"), (one, _) -> one);

        assertThat(full.label("k0", "v".repeat(256)).labels()).hasSize(32);
        assertThatThrownBy(() -> full.label("more", "v")).hasMessage("there are 33 labels; the limit is 32");
        assertThatThrownBy(() -> PLAIN.label("k".repeat(64), "v")).hasMessageContaining("the limit is 63");
        assertThatThrownBy(() -> PLAIN.label("a=b", "v")).hasMessageContaining("ASCII letters");
        assertThatThrownBy(() -> PLAIN.label("k", "v".repeat(257))).hasMessageContaining("the limit is 256");
        assertThatThrownBy(() -> PLAIN.label("k", "")).hasMessageContaining("label 'k' is empty");
        assertThatThrownBy(() -> PLAIN.request("r".repeat(257))).hasMessageContaining("the limit is 256");
        assertThatThrownBy(() -> PLAIN.request("a\nb")).hasMessageContaining("U+000A");
    }

    @Test
    void anIndependentLibraryReadsThemAndFindsThemCanonical() {
        CBORObject intent = CBORObject.DecodeFromBytes(encode(FULL)).get(2);

        assertThat(HexFormat.of().formatHex(intent.EncodeToBytes())).isSubstringOf(hex(FULL));
        assertThat(IntStream.rangeClosed(4, 12).mapToObj(key -> intent.get(key).ToJSONString()))
                .containsExactly(
                        "\"b\"",
                        "\"vllm\"",
                        "\"health\"",
                        "[\"CH\",\"EU\"]",
                        "[\"system\",\"user\"]",
                        "[\"wiki\"]",
                        "[]",
                        "[\"1\"]",
                        "\"alice\"");
        assertThat(intent.get(13).get(1).get(0).get(1).ToJSONString()).isEqualTo("[\"d\",\"e\"]");
        assertThat(intent.get(14).get(0).get(5).ToJSONString()).isEqualTo("[[\"1\",\"m\",\"d\",\"v\"]]");
    }

    @Test
    void theyAreReadBackButAUserThenAuthorisesNothing() throws Exception {
        assertThat(DescriptorCodec.decode(encode(FULL)).intent()).isEqualTo(FULL);

        Intent live = PLAIN.user("alice", Duration.ofSeconds(1), () -> true);
        User read =
                DescriptorCodec.decode(encode(live)).intent().circumstances().user();
        assertThat(read.name()).isEqualTo("alice");
        assertThat(read.stillAuthorised().call()).isFalse();
    }

    @Test
    void everyDifferenceMakesAnotherAct() {
        assertThat(Stream.of(
                                PLAIN,
                                PLAIN.agent("a"),
                                PLAIN.runtime("a"),
                                PLAIN.dataClass("a"),
                                PLAIN.user(
                                        "a",
                                        User.MAX_DEADLINE,
                                        User.recorded("a").stillAuthorised()),
                                PLAIN.residency(List.of("a")),
                                PLAIN.instructionSources(List.of("a")),
                                PLAIN.retrievalSources(List.of("a")),
                                PLAIN.memorySources(List.of("a")),
                                PLAIN.memorySources(List.of()),
                                PLAIN.memorySources(List.of("none")),
                                PLAIN.memorySources(List.of("a", "b")),
                                PLAIN.memorySources(List.of("a,b")),
                                PLAIN.devices(List.of("a")),
                                PLAIN.delegation(ROOT),
                                PLAIN.delegation(Delegation.of("u", "a")),
                                PLAIN.delegation(ROOT.delegate("a")),
                                PLAIN.delegation(ROOT.onlyTo("x")),
                                PLAIN.delegation(ROOT.onlyFor("x")),
                                PLAIN.delegation(ROOT.onlyDataClasses("x")),
                                PLAIN.delegation(ROOT.onlyTo("x").delegate("a")),
                                PLAIN.delegation(ROOT.delegate("a").onlyTo("x")),
                                PLAIN.attestation(Attestation.of(APPROVED)),
                                PLAIN.attestation(Attestation.of(new Appraisal.Rejected(BUNDLE, "iss"))))
                        .map(CircumstancesTest::hex))
                .doesNotHaveDuplicates();
    }

    @Test
    void aDamagedEncodingIsRefusedOrIsAnotherAct() {
        byte[] whole = encode(FULL);
        for (int i = 0; i < whole.length; i++) {
            byte[] cut = Arrays.copyOf(whole, i);
            assertThatThrownBy(() -> DescriptorCodec.decode(cut)).isInstanceOf(MalformedCborException.class);
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                byte[] flipped = whole.clone();
                flipped[i] ^= (byte) (1 << bit);
                try {
                    assertThat(DescriptorCodec.encode(DescriptorCodec.decode(flipped)))
                            .isEqualTo(flipped);
                } catch (MalformedCborException refused) {
                    assertThat(refused).message().isNotBlank();
                }
            }
        }
    }

    @Test
    void aScopeCannotBeWidenedAgain() {
        assertThat(ROOT.onlyTo("a", "b").onlyTo("b", "c")).isEqualTo(ROOT.onlyTo("b"));
    }

    @Test
    void theAgentIsTheDelegations() {
        assertThat(PLAIN.delegation(ROOT.delegate("b")).agent()).contains("b");
        assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.agent("x").delegation(ROOT));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PLAIN.delegation(ROOT).agent("x"));
    }

    @Test
    void limitsAreNamed() {
        List<String> many = IntStream.rangeClosed(0, Names.MAX_LISTED)
                .mapToObj(Integer::toString)
                .toList();
        Delegation deepest = Stream.iterate(ROOT, parent -> parent.delegate("a"))
                .skip(Chain.MAX_DEPTH)
                .findFirst()
                .orElseThrow();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> PLAIN.devices(many))
                .withMessageContaining("limit is 1000");
        assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.residency(List.of("\ud800")));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> deepest.delegate("a"))
                .withMessageContaining("64");
        assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.user("u", Duration.ZERO, () -> true));
        assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.user("u", Duration.ofMinutes(2), () -> true));
    }
}
