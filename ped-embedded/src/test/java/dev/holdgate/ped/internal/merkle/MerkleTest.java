package dev.holdgate.ped.internal.merkle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MerkleTest {
    private static final List<byte[]> LEAVES =
            IntStream.range(0, 70).mapToObj(i -> ("leaf " + i).getBytes(UTF_8)).toList();

    @Test
    void agreesWithEveryPublishedProofOfInclusion() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(Outside.vectors("merkle/inclusion"))) {
            files = all.filter(file -> file.toString().endsWith(".json")).toList();
        }
        assertThat(files).hasSizeGreaterThanOrEqualTo(26);
        for (Path file : files) {
            JsonNode vector = new ObjectMapper().readTree(file.toFile());
            Throwable refusal = catchThrowable(() -> verify(vector));
            if (vector.get("wantErr").asBoolean()) {
                // A hash of the wrong length cannot even be made into a Digest.
                assertThat(refusal)
                        .as("%s", file)
                        .isInstanceOfAny(VerificationException.class, IllegalArgumentException.class);
            } else {
                assertThat(refusal).as("%s", file).isNull();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5, 6, 9, 10, 64, 70})
    void theRunningRootEqualsARecomputation(int size) throws Exception {
        Frontier frontier = new Frontier();
        LEAVES.subList(0, size).forEach(frontier::append);
        assertThat(frontier.size()).isEqualTo(size);
        assertThat(frontier.root()).isEqualTo(recompute(LEAVES.subList(0, size)));
    }

    @Test
    void aRestoredOrCopiedFrontierGrowsOnItsOwn() throws Exception {
        Frontier original = new Frontier();
        LEAVES.subList(0, 11).forEach(original::append);
        for (Frontier other : List.of(original.copy(), Frontier.restore(11, original.hashes()))) {
            LEAVES.subList(11, 70).forEach(other::append);
            assertThat(other.root()).isEqualTo(recompute(LEAVES));
        }
        assertThat(original.root()).isEqualTo(recompute(LEAVES.subList(0, 11)));
        assertThatThrownBy(() -> Frontier.restore(12, original.hashes())).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void observedSubtreesProveEveryLeafAtEverySizeAndNoOther() throws Exception {
        Map<String, Digest> seen = new HashMap<>();
        Subtrees subtrees = (level, index) -> seen.get(level + "/" + index);
        Frontier frontier = new Frontier();
        for (byte[] leaf : LEAVES) {
            frontier.append(
                    leaf,
                    0,
                    leaf.length,
                    (level, index, hashes, at) ->
                            seen.put(level + "/" + index, Digest.of(Arrays.copyOfRange(hashes, at, at + 32))));
            long size = frontier.size();
            Digest root = frontier.root();
            for (int index : IntStream.range(0, (int) size).toArray()) {
                List<Digest> proof = Merkle.inclusionProof(index, size, subtrees);
                Digest hash = Merkle.leafHash(LEAVES.get(index));
                Merkle.verifyInclusion(hash, index, size, proof, root);
                assertThatThrownBy(() -> Merkle.verifyInclusion(hash, index + 1L, size, proof, root))
                        .isInstanceOf(VerificationException.class);
            }
        }
    }

    private static void verify(JsonNode vector) throws VerificationException {
        List<Digest> proof = new ArrayList<>();
        vector.get("proof").forEach(hash -> proof.add(digest(hash)));
        Merkle.verifyInclusion(
                digest(vector.get("leafHash")),
                vector.get("leafIdx").longValue(),
                vector.get("treeSize").longValue(),
                proof,
                digest(vector.get("root")));
    }

    private static Digest digest(JsonNode base64) {
        return Digest.of(Base64.getDecoder().decode(base64.asText()));
    }

    /** The RFC's recursive definition, sharing no code with the product. */
    private static Digest recompute(List<byte[]> leaves) throws Exception {
        MessageDigest sha = MessageDigest.getInstance("SHA-256");
        if (leaves.size() == 1) {
            sha.update((byte) 0);
            sha.update(leaves.getFirst());
        } else if (leaves.size() > 1) {
            int split = 1;
            while (split * 2 < leaves.size()) {
                split *= 2;
            }
            sha.update((byte) 1);
            sha.update(recompute(leaves.subList(0, split)).toBytes());
            sha.update(recompute(leaves.subList(split, leaves.size())).toBytes());
        }
        return Digest.of(sha.digest());
    }
}
