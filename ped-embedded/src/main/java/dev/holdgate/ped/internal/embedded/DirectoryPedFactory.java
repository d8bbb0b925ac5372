package dev.holdgate.ped.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Fleet;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.watch.PolicyFile;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.Exposure;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.ped.spi.SharedState;
import dev.holdgate.platform.Platform;
import java.nio.file.Path;

/** Opens a state directory, alone or as a node of a fleet. */
public final class DirectoryPedFactory implements EmbeddedPed.Factory {
    public DirectoryPedFactory() {}

    @Override
    public EmbeddedPed open(Path policyFile, Path stateDir) {
        return open(policyFile, stateDir, StateOptions.defaults());
    }

    @Override
    public EmbeddedPed open(Path policyFile, Path stateDir, Path checkpointFile) {
        return open(
                policyFile, stateDir, StateOptions.defaults().withOutsideCheckpoint(requireNonNull(checkpointFile)));
    }

    @Override
    public EmbeddedPed open(Path policyFile, Path stateDir, Fleet fleet) {
        PolicyFile file = new PolicyFile(policyFile);
        Policy policy = load(file, stateDir);
        SharedState member = fleet.join(stateDir);
        try {
            return new DirectoryPed(
                    file,
                    policy,
                    (DirectoryState) member.local(),
                    member,
                    Platform.system().clock());
        } catch (RuntimeException | Error failure) {
            try (member) {
                throw failure;
            }
        }
    }

    private static EmbeddedPed open(Path policyFile, Path stateDir, StateOptions options) {
        PolicyFile file = new PolicyFile(policyFile);
        Policy policy = load(file, stateDir);
        Platform platform = Platform.system();
        DirectoryState state = DirectoryState.open(stateDir, platform, Disk.system(), options.withCheckpointBeside());
        try {
            return new DirectoryPed(file, policy, state, null, platform.clock());
        } catch (RuntimeException | Error failure) {
            try (state) {
                throw failure;
            }
        }
    }

    private static Policy load(PolicyFile file, Path stateDir) {
        Policy policy = file.read();
        Exposure.of(stateDir, policy.destinations()).ifPresent(exposure -> {
            throw new StateException(StateException.Kind.UNUSABLE, exposure);
        });
        return policy;
    }
}
