package dev.holdgate.system;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.constructors;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.internal.sink.Sink;
import java.io.IOException;
import java.lang.foreign.Linker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("dev.holdgate");

    private static final String[] CORE = {
        "dev.holdgate",
        "dev.holdgate.data",
        "dev.holdgate.format..",
        "dev.holdgate.platform",
        "dev.holdgate.spi..",
        "dev.holdgate.internal.."
    };
    private static final Pattern INTERNAL_IMPORT =
            Pattern.compile("import (?:static )?(dev\\.holdgate(?:\\.\\w+)*)\\.internal\\.");
    private static final Path ROOT = Path.of(System.getProperty("holdgate.root"));

    @Test
    void noPackageIsPartOfACycle() {
        slices().matching("dev.(**)")
                .should()
                .beFreeOfCycles()
                .check(SOURCE.that(resideInAnyPackage(CORE)
                        .or(resideInAnyPackage("dev.holdgate.ped..", "dev.holdgate.region.."))));
    }

    @Test
    void eachLayerOfTheCoreUsesOnlyThoseBeforeIt() {
        List<String> layers = List.of(
                "dev.holdgate.data",
                "dev.holdgate",
                "dev.holdgate.format..",
                "dev.holdgate.platform",
                "dev.holdgate.spi..",
                "dev.holdgate.internal.outcome",
                "dev.holdgate.internal.sink",
                "dev.holdgate.internal.watch",
                "dev.holdgate.internal.engine");
        for (int i = 0; i < layers.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage(layers.get(i))
                    .should()
                    .dependOnClassesThat(resideInAnyPackage("dev.holdgate..")
                            .and(not(resideInAnyPackage(layers.subList(0, i + 1).toArray(String[]::new)))))
                    .check(SOURCE);
        }
    }

    @Test
    void theSinkIsShortEnoughToAudit() throws IOException {
        long lines = 0;
        for (Path file : sources(ROOT.resolve("egress-core/src/main/java/dev/holdgate/internal/sink"))) {
            lines += Files.readAllLines(file).size();
        }
        assertThat(lines).isBetween(1L, 2000L);
    }

    /** An integration's own internals, such as {@code dev.holdgate.mcp.internal}, are its own affair. */
    @Test
    void noIntegrationImportsAnotherModulesInternals() throws IOException {
        List<String> found = new ArrayList<>();
        for (Path file : sources(ROOT.resolve("integrations"))) {
            String text = Files.readString(file);
            INTERNAL_IMPORT
                    .matcher(text)
                    .results()
                    .filter(match ->
                            match.group(1).equals("dev.holdgate") || !text.startsWith("package " + match.group(1)))
                    .forEach(match -> found.add(file.getFileName() + ": " + match.group()));
        }
        assertThat(found).isEmpty();
    }

    private static List<Path> sources(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().matches(".*/src/main/java/.*(?<!module-info)\\.java"))
                    .toList();
        }
    }

    @Test
    void modulesDependOnlyDownwards() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("core")
                .definedBy(CORE)
                .layer("cuda")
                .definedBy("dev.holdgate.cuda..")
                .layer("region")
                .definedBy("dev.holdgate.region..")
                .layer("ped")
                .definedBy("dev.holdgate.ped..")
                .layer("cli")
                .definedBy("dev.holdgate.cli..")
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .whereLayer("cuda")
                .mayNotAccessAnyLayer()
                .whereLayer("region")
                .mayOnlyAccessLayers("core", "cuda")
                .whereLayer("ped")
                .mayOnlyAccessLayers("core")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .check(SOURCE);
    }

    @Test
    void eachLibraryStaysInThePackageThatWrapsIt() {
        confine("com.lmax..", "dev.holdgate.internal.engine");
        confine("dev.cel..", "dev.holdgate.ped.internal.policy..");
        confine("org.snakeyaml..", "dev.holdgate.ped.internal.policy..");
        confine("org.tomlj..", "dev.holdgate.ped.internal.policy.gitleaks");
        confine("com.nimbusds..", "dev.holdgate.ped.internal.policy.attestation", "dev.holdgate.cli.serve");
        confine("org.eclipse.jetty..", "dev.holdgate.openai");
        confine("jcuda..", "dev.holdgate.cuda..");
        confine("picocli..", "dev.holdgate.cli..");
    }

    private static void confine(String library, String... homes) {
        noClasses()
                .that()
                .resideOutsideOfPackages(homes)
                .should()
                .dependOnClassesThat(resideInAnyPackage(library))
                .check(SOURCE);
    }

    @Test
    void onlyTheBindingsTheHostAllocatorDLPackAndTheSandboxMakeDowncalls() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.holdgate.cuda..")
                .and()
                .doNotHaveSimpleName("HostMemory")
                .and()
                .doNotHaveSimpleName("DLPack")
                .and()
                .doNotHaveSimpleName("ServerSocketFile")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.equivalentTo(Linker.class))
                .check(SOURCE);
    }

    @Test
    void onlyTheSinkMakesAPermit() {
        constructors()
                .that()
                .areDeclaredIn(Permit.class)
                .should()
                .onlyBeCalled()
                .byClassesThat(JavaClass.Predicates.equivalentTo(Sink.class))
                .check(SOURCE);
    }

    @Test
    void theSinkNeverAsksThePed() {
        noClasses()
                .that()
                .resideInAPackage("dev.holdgate.internal.sink")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.holdgate.spi.ped")
                .check(SOURCE);
    }

    @Test
    void thePedNeverSeesHeldBytes() {
        noClasses()
                .that()
                .resideInAPackage("dev.holdgate.ped..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.holdgate.spi.backend", "dev.holdgate.internal.."))
                .check(SOURCE);
    }

    @Test
    void thereIsNoStaticStateAndNoGrabBagPackage() {
        fields().that().areStatic().should().beFinal().check(SOURCE);
        classes()
                .should()
                .resideOutsideOfPackages("..util..", "..impl..", "..model..")
                .check(SOURCE);
    }
}
