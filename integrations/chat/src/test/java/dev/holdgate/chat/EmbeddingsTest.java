package dev.holdgate.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Retry;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddingsTest {
    private static final Intent ACME = Intent.to("app").tenant("acme");

    @TempDir
    Path directory;

    private Site under(String allow, String... more) {
        return Site.open(
                directory,
                "destinations: {app: {type: caller}}\nrules: [{name: vectors, effect: allow, class: ACCELERATOR_EGRESS, to: app, "
                        + allow + "}" + String.join("", more) + "]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tenant: acme",
                "shape: [any, 2]",
                "when: act.bytes == 8",
                "when: act.tensor == 'embeddings'",
                "dtype: F32, when: act.mantissa_bits < 5",
                "dtype: F32, precision: {mantissa_bits: 3}",
                "dtype: F32, precision: {first_n: 1, otherwise: reduce}, budget: {bytes: 4, window: 1h}"
            })
    void whatCouldBeReleasedPassesTheCheckAndLeavesNoRecord(String allow) {
        try (Site site = under(allow, ", {name: big, effect: deny, when: act.bytes > 8 || act.bytes == 0}")) {
            Embeddings.check(site.egress(), ACME);
            Embeddings.check(site.egress(), ACME, 1, 2);

            assertThat(Embeddings.release(site.egress(), ACME, List.of(new float[] {1, 2})))
                    .hasSize(1);
            site.ped().checkpoint();
            assertThat(site.audit()).containsExactly("ACCELERATOR_EGRESS RELEASED");
        }
    }

    @Test
    void whatIsSureToBeDeniedIsDeniedAndLoggedBeforehand() {
        try (Site site = under("tenant: [acme, beta, gone]", ", {name: no-beta, effect: deny, tenant: beta}")) {
            site.ped().revoke(Revocation.tenant("gone"));

            for (Intent intent : List.of(
                    Intent.to("app"),
                    Intent.to("other"),
                    ACME.tenant("new"),
                    ACME.tenant("beta"),
                    ACME.tenant("gone"))) {
                assertThat(Site.denial(() -> Embeddings.check(site.egress(), intent))
                                .id())
                        .isPresent();
            }
            site.ped().checkpoint();
            assertThat(site.audit()).hasSize(5).containsOnly("ACCELERATOR_EGRESS DENIED");
        }
    }

    @Test
    void aBudgetMustHaveRoomForThemAsTheyWillBeReduced() {
        try (Site site =
                under("dtype: F32, precision: {first_n: 2, otherwise: reduce}, budget: {bytes: 12, window: 1h}")) {
            Embeddings.check(site.egress(), ACME, 1, 100);

            assertThat(Site.denial(() -> Embeddings.check(site.egress(), ACME, 2, 100))
                            .code())
                    .isEqualTo(Code.SCOPE_MISMATCH);
        }
    }

    @Test
    void aBudgetMustHaveRoomForWhatIsKnownOfThem() {
        try (Site site = under("budget: {bytes: 12, per: tenant, window: 1h}")) {
            Embeddings.release(site.egress(), ACME, List.of(new float[] {1, 2}));

            Embeddings.check(site.egress(), ACME);
            assertThat(Site.denial(() -> Embeddings.check(site.egress(), ACME, 1, 2))
                            .retry())
                    .isInstanceOf(Retry.After.class);
            Embeddings.release(site.egress(), ACME, List.of(new float[] {1}));
            assertThat(Site.denial(() -> Embeddings.check(site.egress(), ACME)).retry())
                    .isInstanceOf(Retry.After.class);
            Embeddings.check(site.egress(), ACME.tenant("beta"), 1, 2);
        }
    }
}
