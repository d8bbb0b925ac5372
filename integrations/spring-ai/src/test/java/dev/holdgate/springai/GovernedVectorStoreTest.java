package dev.holdgate.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.Site;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.openai.OpenAiEmbeddingModel;
import org.springframework.ai.openai.OpenAiEmbeddingOptions;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import org.springframework.ai.vectorstore.VectorStore;

class GovernedVectorStoreTest extends WithProviders {
    private EmbeddingModel embeddings(Governed governed) {
        return governed.embeddings(OpenAiEmbeddingModel.builder()
                .options(OpenAiEmbeddingOptions.builder()
                        .baseUrl(server.url())
                        .apiKey("none")
                        .model("scripted")
                        .build())
                .build());
    }

    private static List<Document> documents(String... ids) {
        return Stream.of(ids)
                .map(id -> new Document(id, "text " + id, Map.of("year", 2026, "tags", List.of("x"))))
                .toList();
    }

    @Test
    void everyChangeIsAnActAndASearchIsNone() {
        Governed governed = governed("open");
        VectorStore store = GovernedVectorStore.of(
                governed, SimpleVectorStore.builder(embeddings(governed)).build(), "vectors");

        store.add(documents("a", "b"));
        store.delete(List.of("a"));

        assertThat(List.<Site.Attempt>of(
                        () -> store.add(documents("c", "d", "e")),
                        () -> store.write(documents("c", "d", "e")),
                        () -> store.delete(List.of("b", "c", "d")),
                        () -> store.delete("year == 2026")))
                .allSatisfy(change -> assertThat(Site.denial(change).code()).isEqualTo(Code.SCOPE_MISMATCH));
        assertThat(store.similaritySearch("text")).extracting(Document::getId).containsExactly("b");
        assertThat(GovernedVectorStore.of(governed, store, "vectors")).isSameAs(store);
    }

    @Test
    void aRevokedTenantsTextIsNeverSentToBeEmbedded() {
        site.ped().revoke(Revocation.tenant("gone"));
        EmbeddingModel model =
                embeddings(Governed.by(site.egress(), intent("open").tenant("gone")));

        assertThat(List.<Site.Attempt>of(
                        () -> model.embed("a"), () -> model.embed(new Document("a")), model::dimensions))
                .allSatisfy(embed -> assertThat(Site.denial(embed).code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH));
        assertThat(requests()).isEmpty();
    }

    @Test
    void aStoreLearnsTheDimensionsAsItStartsThoughNoRuleAllowsThatIntent() {
        AtomicReference<Intent> intent = new AtomicReference<>(Intent.to("app"));
        EmbeddingModel model = embeddings(Governed.by(site.egress(), intent::get));

        assertThat(List.of(model.dimensions(), model.dimensions())).containsOnly(3);
        assertThat(requests()).hasSize(1);

        intent.set(intent("short"));
        assertThat(model.dimensions()).isEqualTo(2);
    }
}
