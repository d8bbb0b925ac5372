package dev.holdgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Egress;
import dev.holdgate.TextStream;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class NewEpochOnNodeTest extends NewEpochContract {
    private Site node;

    @Override
    Egress open() {
        node = node("follower");
        return node.egress();
    }

    @Override
    List<List<String>> logs() {
        node.close();
        return List.of(node.audit());
    }

    @Test
    void aNodeWithAnOldFileDecidesItsOpenStreamsByTheFleetsPolicy() throws Exception {
        TextStream allowed = stream("acme");
        TextStream forbidden = stream("globex");
        policy = Files.copy(policy, directory.resolve("copy.yaml"));
        operator = node("other").ped();

        reload(DENY_GLOBEX);

        allowed.write("late");
        assertThat(finish(allowed)).endsWith("late");
        assertThat(cutOf(forbidden).rule()).isEqualTo("no-globex");
    }
}
