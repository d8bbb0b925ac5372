import module java.base;

/**
 * Rewrites the jars in a directory whose classes the JVM would leave out of an AOT cache. It drops signatures, which the JVM
 * would check at each start, and gives classes older than Java 6 the stack maps that later ones have. No instruction changes.
 */
final class RepackJars {
    private static final Pattern SIGNATURE = Pattern.compile("META-INF/[^/]*\\.(SF|DSA|RSA|EC)");

    static void main(String[] args) throws IOException {
        for (String jar : args) {
            repack(Path.of(jar));
        }
    }

    private static void repack(Path jar) throws IOException {
        Path draft = jar.resolveSibling(jar.getFileName() + ".new");
        try (ZipFile in = new ZipFile(jar.toFile());
                URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()});
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
            ClassFile classes = ClassFile.of(
                    ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
                    ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(loader)));
            for (ZipEntry entry : Collections.list(in.entries())) {
                String name = entry.getName();
                if (!SIGNATURE.matcher(name).matches()) {
                    ZipEntry copy = new ZipEntry(name);
                    copy.setTimeLocal(entry.getTimeLocal());
                    out.putNextEntry(copy);
                    byte[] bytes = in.getInputStream(entry).readAllBytes();
                    if (name.equals(JarFile.MANIFEST_NAME)) {
                        Manifest manifest = new Manifest(new ByteArrayInputStream(bytes));
                        manifest.getEntries().clear();
                        manifest.write(out);
                    } else {
                        out.write(name.endsWith(".class") ? withStackMaps(classes, bytes) : bytes);
                    }
                }
            }
        }
        Files.move(draft, jar, StandardCopyOption.REPLACE_EXISTING);
    }

    private static byte[] withStackMaps(ClassFile classes, byte[] bytes) {
        ClassModel model = classes.parse(bytes);
        if (model.majorVersion() >= ClassFile.JAVA_6_VERSION) {
            return bytes;
        }
        ClassTransform version = (builder, element) -> builder.with(
                element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_7_VERSION, 0) : element);
        return classes.transformClass(
                model, version.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)));
    }
}
