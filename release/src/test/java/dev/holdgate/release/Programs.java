package dev.holdgate.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * What the compiler makes of some programs, against today's libraries.
 *
 * @param errors the first of each file that has any
 * @param switchedOver the binary names of the types that they switch over
 */
record Programs(Map<Path, String> errors, Set<String> switchedOver) {
    static Programs compile(List<Path> sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        Programs programs = new Programs(new TreeMap<>(), new TreeSet<>());
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, UTF_8)) {
            // Without the second option, one program's error would hide a switch that another no longer covers.
            List<String> options = List.of("-proc:none", "--should-stop=ifError=FLOW");
            JavacTask task = (JavacTask) compiler.getTask(
                    null, files, diagnostics, options, null, files.getJavaFileObjectsFromPaths(sources));
            Iterable<? extends CompilationUnitTree> units = task.parse();
            var _ = task.analyze();
            units.forEach(unit -> new Switches(task, programs.switchedOver).scan(new TreePath(unit), null));
            diagnostics.getDiagnostics().stream()
                    .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                    .forEach(error -> programs.errors.putIfAbsent(
                            files.asPath(error.getSource()), error.getMessage(Locale.ROOT)));
        }
        return programs;
    }

    private static final class Switches extends TreePathScanner<Void, Void> {
        private final JavacTask task;
        private final Set<String> types;

        Switches(JavacTask task, Set<String> types) {
            this.task = task;
            this.types = types;
        }

        @Override
        public Void visitSwitch(SwitchTree tree, Void unused) {
            note(tree.getExpression());
            return super.visitSwitch(tree, null);
        }

        @Override
        public Void visitSwitchExpression(SwitchExpressionTree tree, Void unused) {
            note(tree.getExpression());
            return super.visitSwitchExpression(tree, null);
        }

        private void note(Tree selector) {
            var mirror = Trees.instance(task).getTypeMirror(new TreePath(getCurrentPath(), selector));
            if (mirror != null && task.getTypes().asElement(mirror) instanceof TypeElement type) {
                types.add(task.getElements().getBinaryName(type).toString());
            }
        }
    }
}
