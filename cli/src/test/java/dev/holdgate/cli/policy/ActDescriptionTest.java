package dev.holdgate.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.PolicyFiles;
import dev.holdgate.ped.internal.policy.Tokens;
import dev.holdgate.ped.internal.policy.dryrun.DryRun;
import dev.holdgate.ped.internal.policy.rule.ActWords;
import dev.holdgate.ped.internal.policy.rule.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActDescriptionTest extends PolicyFiles {
    private static final String TENSOR = "class=ACCELERATOR_EGRESS to=partner ";

    /** Acts that between them have every field. A new field goes here, and in DescribedAct unless it is an attribute. */
    private static final List<String> EXAMPLES = List.of(
            TENSOR
                    + "purpose=p tenant=t agent=a model=m custody=device dtype=F16 shape=2,3 bytes=12 mantissa_bits=4"
                    + " tensor=logits format=npy",
            TENSOR + "dtype=U8 bytes=1 runtime=r user=u data_class=c residency=EU,NO instruction_sources=i"
                    + " retrieval_sources=r memory_sources=m task=t agents=b,a delegation_depth=1 devices=g"
                    + " attested_devices=g gpu_models=H gpu_drivers=570 gpu_vbios=96",
            "class=DATA_EXPORT to=tools labels.tier=free labels.cost-center=7 logprobs=5",
            "class=MCP_CALL to=tools server=s tool=t address=a",
            "class=COMPUTER_USE to=tools verb=click");

    @Test
    void everyFieldCanBeDescribedAndReadsBack() {
        assertThat(Field.values())
                .allSatisfy(field -> assertThat(EXAMPLES).anyMatch(words -> field.of(describe(words)) != null));
        assertThat(EXAMPLES)
                .allSatisfy(words ->
                        assertThat(ActWords.words(describe(words)).split(" ")).contains(words.split(" ")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            dtype=F32 shape=[8,384] | custody=host dtype=F32 shape=8,384 bytes=12288 mantissa_bits=23 tensor=output
            dtype=BF16 bytes=10     | shape=5 bytes=10 mantissa_bits=7
            dtype=I8 shape=         | shape= bytes=1 tensor=output format=safetensors
            dtype=I8 bytes=1 act.tenant=a=b | tenant='a=b'
            """)
    void whatEveryTensorHasIsFilledIn(String given, String expected) {
        assertThat(ActWords.words(describe(TENSOR + given))).contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            dtype=F32                           | 'shape' is missing
            shape=1                             | 'dtype' is missing
            dtype=f32                           | did you mean 'F32'?
            tennant=a                           | did you mean 'tenant'?
            acme                                | is not FIELD=VALUE
            to=terminal                         | given twice
            jurisdiction=US                     | comes from the policy
            dtype=F32 shape=8x384               | whole numbers in plain digits
            dtype=F32 shape=2 bytes=9           | has 8 bytes, not 9
            dtype=F32 bytes=9                   | has 8 bytes, not 9
            dtype=F32 shape=999999999999,999999999999 | too large
            dtype=F16 shape=1 mantissa_bits=11  | F16 has 10 mantissa bits
            dtype=I32 shape=1 mantissa_bits=0   | not measured for I32
            """)
    void anActThatCouldNotExistIsRefused(String given, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> describe(TENSOR + given))
                .withMessageContaining(message);
    }

    @BeforeEach
    void trustAVerifier() throws IOException {
        Files.writeString(directory.resolve("keys.json"), Tokens.TRUSTED_KEYS);
    }

    private Descriptor describe(String words) {
        Policy policy = Policy.load(write(text(allow("a", "")) + "verifier: {issuer: i, keys: keys.json}"));
        return ActDescription.parse(List.of(words.split(" "))).under(policy);
    }

    @Test
    void aDescribedActHasThemAll() throws IOException {
        Files.writeString(directory.resolve("keys.json"), Tokens.TRUSTED_KEYS);
        Policy policy = Policy.load(write(text(allow("a", "attestation: {gpu_models: H}, delegation: {max_depth: 1}"))
                + "verifier: {issuer: i, keys: keys.json}"));
        List<String> words = List.of(
                "class=ACCELERATOR_EGRESS",
                "to=partner",
                "dtype=F32",
                "shape=2",
                "runtime=r",
                "user=u",
                "data_class=c",
                "residency=NO,EU",
                "retrieval_sources=",
                "task=t",
                "agents=b,a",
                "devices=g",
                "attested_devices=g",
                "gpu_models=H");

        Descriptor act = ActDescription.parse(words).under(policy);

        assertThat(DryRun.of(policy, act).effect()).isEqualTo("allow");
        assertThat(ActWords.words(act)).contains("agent=a", "residency=EU,NO", "delegation_depth=1");
        assertThat(ActDescription.parse(List.of(ActWords.words(act).split(" ")))
                        .under(policy)
                        .subject())
                .isEqualTo(act.subject());
    }

    @Test
    void aTestCaseSeesTheReductionAndWhatThePolicySaysOfItsResult() throws IOException {
        Policy policy = policy(
                allow("a", "dtype: F32, precision: {cast: BF16, top_k: 5, otherwise: reduce}"),
                deny("b", "dtype: BF16, tenant: acme"));
        Path cases = Files.writeString(directory.resolve("cases.yaml"), """
                version: 1
                defaults: {class: ACCELERATOR_EGRESS, to: partner, dtype: F32, shape: [8, 384], tenant: globex}
                cases:
                  - {name: right, expect: {effect: allow, rule: a, reduction: {top_k: 5, cast: BF16}}}
                  - {name: denied, act: {tenant: acme}, expect: {effect: deny, rule: b}}
                  - {name: wrong, expect: {effect: allow, reduction: none}}
                """);

        assertThat(CaseFile.load(cases, policy))
                .flatMap(tried -> tried.run(policy).mismatches())
                .containsExactly("reduction: expected none, but got {cast: BF16, top_k: 5}");
    }
}
