package dev.holdgate.release;

import dev.holdgate.data.Internal;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.FinalModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiConstructor;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.reflect.AccessFlag;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds what could stop a program that was written for one jar from compiling or running with another. */
final class ApiBreaks {
    private static final String INTERNAL_IN_0_1 = "dev.holdgate.internal.platform.Internal";

    private final Map<String, String> breaks = new TreeMap<>();

    private ApiBreaks() {}

    /**
     * Returns what happened to each, by a name such as {@code dev.holdgate.Outcome.Denied#rule}.
     *
     * @param closed the sealed types and enums that may gain no case
     */
    static Map<String, String> between(Path released, Path current, Set<String> closed) throws IOException {
        Options options = Options.newDefault();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setIgnoreMissingClasses(true);
        options.addExcludeFromArgument(Optional.of("@" + Internal.class.getName() + ";@" + INTERNAL_IN_0_1), false);
        ApiBreaks found = new ApiBreaks();
        new JarArchiveComparator(JarArchiveComparatorOptions.of(options))
                        .compare(
                                new JApiCmpArchive(released.toFile(), "released"),
                                new JApiCmpArchive(current.toFile(), "current"))
                        .stream()
                        // No program uses a new type, whatever japicmp makes of the interfaces that it implements.
                        .filter(type -> type.getChangeStatus() != JApiChangeStatus.NEW)
                        .forEach(found::compare);
        for (String type : closed) {
            found.compareCases(type, cases(released, type), cases(current, type));
        }
        return found.breaks;
    }

    private void compare(JApiClass type) {
        String name = type.getFullyQualifiedName();
        int before = breaks.size();
        note(type, name, type);
        if (type.getChangeStatus() != JApiChangeStatus.REMOVED) {
            note(type, name, type.getSuperclass());
            type.getInterfaces().forEach(implemented -> note(type, name, implemented));
            type.getConstructors().stream()
                    .filter(ApiBreaks::wasVisible)
                    .forEach(constructor -> note(type, name + "#new", constructor));
            type.getMethods().forEach(method -> note(type, name + "#" + method.getName(), method));
            type.getFields().forEach(field -> note(type, name + "#" + field.getName(), field));
        }
        if (breaks.size() == before && !hasExcuse(type) && !(type.isBinaryCompatible() && type.isSourceCompatible())) {
            put(name, "has changed incompatibly");
        }
    }

    private static boolean wasVisible(JApiConstructor constructor) {
        return constructor
                .getAccessModifier()
                .getOldModifier()
                .filter(access -> access.getLevel() < AccessModifier.PROTECTED.getLevel())
                .isEmpty();
    }

    /** What japicmp holds against such a type may be a change that is passed over above. */
    private static boolean hasExcuse(JApiClass type) {
        return (wasFinal(type) && type.getAbstractModifier().getChangeStatus() == JApiChangeStatus.MODIFIED)
                || type.getConstructors().stream().anyMatch(each -> !wasVisible(each) && !each.isBinaryCompatible());
    }

    private static boolean wasFinal(JApiClass type) {
        return type.getFinalModifier().getOldModifier().equals(Optional.of(FinalModifier.FINAL));
    }

    /** An abstract method breaks only a subclass or a call of a constructor, and a final class had no subclass. */
    private void note(JApiClass type, String name, JApiCompatibility part) {
        boolean sealedOff = wasFinal(type)
                && type.getConstructors().stream()
                        .noneMatch(each -> each.getOldConstructor().isPresent() && wasVisible(each));
        part.getCompatibilityChanges().stream()
                .filter(change -> !(sealedOff && change.getType().name().contains("ABSTRACT")))
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> put(name, "has the change " + change.getType()));
    }

    private void compareCases(String type, List<String> then, List<String> now) {
        if (!then.isEmpty() && now.isEmpty()) {
            put(type, "is no longer sealed");
        } else if (!then.isEmpty()) {
            now.stream()
                    .filter(name -> !then.contains(name))
                    .forEach(name -> put(type + "#" + name.replaceFirst(".*[/$]", ""), "is a new case"));
        }
    }

    private void put(String name, String what) {
        breaks.put(name.replace('$', '.'), what);
    }

    /** Returns a type's permitted subtypes or constants, if it is in the jar and has any. */
    private static List<String> cases(Path jar, String type) throws IOException {
        try (FileSystem files = FileSystems.newFileSystem(jar)) {
            Path file = files.getPath(type.replace('.', '/') + ".class");
            if (!Files.exists(file)) {
                return List.of();
            }
            ClassModel model = ClassFile.of().parse(file);
            Stream<String> cases = model.flags().has(AccessFlag.ENUM)
                    ? model.fields().stream()
                            .filter(field -> field.flags().has(AccessFlag.ENUM))
                            .map(field -> field.fieldName().stringValue())
                    : model.findAttribute(Attributes.permittedSubclasses()).stream()
                            .flatMap(permitted -> permitted.permittedSubclasses().stream())
                            .map(subtype -> subtype.asInternalName());
            return cases.toList();
        }
    }
}
