package dev.holdgate.cli.tensorfile;

import dev.holdgate.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The dictionary of an .npy file, such as <code>{'descr': '&lt;f4', 'fortran_order': False, 'shape': (2, 3), }</code>. */
record NpyHeader(NpyType type, boolean fortranOrder, List<Long> shape) {
    /** Python 2 wrote a u before a Unicode string. */
    private static final Pattern STRING = Pattern.compile("[uUrR]?('[^']{0,64}'|\"[^\"]{0,64}\")");

    private static final Pattern BOOLEAN = Pattern.compile("True|False");
    /** Python 2 wrote an L after a long. */
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}L?");

    static NpyHeader parse(String text) throws BadFileException {
        Literal literal = new Literal(text);
        NpyType type = null;
        Boolean fortranOrder = null;
        List<Long> shape = null;
        literal.expect('{');
        while (!literal.skip('}')) {
            String key = literal.string();
            literal.expect(':');
            if (key.equals("descr") && type == null) {
                if (literal.skip('[')) {
                    throw NpyType.structured(text);
                }
                type = NpyType.parse(literal.string());
            } else if (key.equals("fortran_order") && fortranOrder == null) {
                fortranOrder = literal.take(BOOLEAN, "True or False").equals("True");
            } else if (key.equals("shape") && shape == null) {
                shape = shape(literal);
            } else {
                throw new BadFileException("its header has an unknown or duplicate key: '" + key + "'");
            }
            literal.endItem('}');
        }
        literal.expectEnd();
        if (type == null || fortranOrder == null || shape == null) {
            throw new BadFileException("its header needs descr, fortran_order and shape");
        }
        return new NpyHeader(type, fortranOrder, shape);
    }

    private static List<Long> shape(Literal literal) throws BadFileException {
        List<Long> shape = new ArrayList<>();
        literal.expect('(');
        while (!literal.skip(')')) {
            if (shape.size() == Tensor.MAX_RANK) {
                throw new BadFileException("its shape has more than " + Tensor.MAX_RANK + " dimensions");
            }
            shape.add(Long.valueOf(literal.take(NUMBER, "a dimension").replace("L", "")));
            literal.endItem(')');
        }
        return shape;
    }

    /** A cursor over the few Python literals that a header holds. Nothing is evaluated. */
    private static final class Literal {
        private final String text;
        private int position;

        Literal(String text) {
            this.text = text;
        }

        boolean skip(char mark) {
            boolean found = isAt(mark);
            position += found ? 1 : 0;
            return found;
        }

        void expect(char mark) throws BadFileException {
            if (!skip(mark)) {
                throw expected("'" + mark + "'");
            }
        }

        void endItem(char closing) throws BadFileException {
            if (!isAt(closing)) {
                expect(',');
            }
        }

        void expectEnd() throws BadFileException {
            skipSpace();
            if (position < text.length()) {
                throw expected("the end");
            }
        }

        String string() throws BadFileException {
            String quoted = take(STRING, "a short string");
            return quoted.substring(Character.isLetter(quoted.charAt(0)) ? 2 : 1, quoted.length() - 1);
        }

        String take(Pattern token, String what) throws BadFileException {
            skipSpace();
            Matcher matcher = token.matcher(text).region(position, text.length());
            if (!matcher.lookingAt()) {
                throw expected(what);
            }
            position = matcher.end();
            return matcher.group();
        }

        private boolean isAt(char mark) {
            skipSpace();
            return position < text.length() && text.charAt(position) == mark;
        }

        private void skipSpace() {
            while (position < text.length() && " \t\r\n".indexOf(text.charAt(position)) >= 0) {
                position++;
            }
        }

        private BadFileException expected(String what) {
            return new BadFileException("its header is damaged: expected " + what + " at character " + (position + 1));
        }
    }
}
