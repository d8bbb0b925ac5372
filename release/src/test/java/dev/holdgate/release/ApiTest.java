package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.holdgate.Outcome;
import dev.holdgate.data.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The API is every public type that is not internal, by its package's name or by a mark. {@code release/api} has the released ones. */
class ApiTest {
    private static final Path RELEASED = Path.of(System.getProperty("holdgate.root"), "release/api");
    private static final List<JavaClass> API = new ClassFileImporter()
                    .withImportOption(
                            location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
                    .importPackages("dev.holdgate")
                    .stream()
                    .filter(type -> !isInternal(type) && isVisible(type))
                    .sorted(Comparator.comparing(JavaClass::getName))
                    .toList();

    @TempDir
    private Path directory;

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().matches("dev\\.holdgate.*\\.(internal|format|rpc|testkit|cli)(\\..*)?")
                || type.getPackage().isAnnotatedWith(Internal.class)
                || type.isAnnotatedWith(Internal.class)
                || type.getEnclosingClass().map(ApiTest::isInternal).orElse(false);
    }

    private static boolean isVisible(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ApiTest::isVisible).orElse(true);
    }

    /** Writes the types' signatures, without their code. */
    private static Path record(Stream<JavaClass> types, Path jar) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (JavaClass type : types.toList()) {
                ZipEntry entry = new ZipEntry(type.getName().replace('.', '/') + ".class");
                entry.setTimeLocal(LocalDateTime.of(2026, 1, 1, 0, 0));
                out.putNextEntry(entry);
                try (InputStream in = ApiTest.class.getResourceAsStream("/" + entry.getName())) {
                    ClassFile files = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
                    out.write(files.transformClass(
                            files.parse(in.readAllBytes()),
                            ClassTransform.transformingMethods(
                                    java.lang.classfile.MethodTransform.dropping(CodeModel.class::isInstance))));
                }
            }
        }
        return jar;
    }

    @Test
    void everyBreakOfAReleasedApiIsInTheChangelog() throws IOException {
        String version = System.getProperty("holdgate.recordApi");
        Path current = record(
                API.stream(), version == null ? directory.resolve("current.jar") : RELEASED.resolve(version + ".jar"));
        Set<String> switchedOver = new TreeSet<>();
        for (List<Path> programs : Frozen.docs(".java")) {
            switchedOver.addAll(Programs.compile(programs).switchedOver());
        }
        assertThat(switchedOver).contains(Outcome.class.getName());

        try (Stream<Path> releases = Files.list(RELEASED)) {
            assertThat(releases)
                    .isNotEmpty()
                    .allSatisfy(released -> assertThat(
                                    Changelog.read().unlisted(ApiBreaks.between(released, current, switchedOver)))
                            .isEmpty());
        }
    }

    /** The SPI passes formats and data. Of those, the frozen programs keep what the manual shows. */
    @Test
    void noInternalTypeIsInTheApiUnlessItsMemberSaysSo() {
        assertThat(API).hasSizeGreaterThan(50);
        assertThat(API.stream()
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)
                                && !member.isAnnotatedWith(Internal.class.getName()))
                        .filter(member -> member.getAllInvolvedRawTypes().stream()
                                .anyMatch(type ->
                                        member.getOwner().getPackageName().contains(".spi")
                                                ? type.getPackageName().contains(".internal")
                                                : isInternal(type)))
                        .map(member -> member.getFullName()))
                .isEmpty();
    }
}
