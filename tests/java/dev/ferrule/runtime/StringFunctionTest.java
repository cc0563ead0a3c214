package dev.ferrule.runtime;

import static dev.ferrule.harness.Expect.assertView;
import static dev.ferrule.harness.Expect.bytesAt;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.Project;
import java.nio.charset.StandardCharsets;
import org.bytedeco.javacpp.BytePointer;

/** The seventeen {@code str*} natives of {@link BytePointer}. */
class StringFunctionTest {
    private static BytePointer text(String text) {
        return new BytePointer(text);
    }

    private static String contents(BytePointer pointer) {
        return new String(bytesAt(pointer.address(), (int) pointer.capacity()), StandardCharsets.US_ASCII);
    }

    @OnBoth
    void writersReturnTheirDestination() {
        BytePointer target = new BytePointer(12).<BytePointer>fill('.').position(1);
        assertSame(target, BytePointer.strcpy(target, text("_ab").position(1)));
        assertEquals(".ab\0........", contents(target));
        assertSame(target, BytePointer.strcat(target, text("cd")));
        assertSame(target, BytePointer.strncat(target, text("efgh"), 2));
        assertEquals(".abcdef\0....", contents(target));
        assertSame(target, BytePointer.strncpy(target, text("x"), 3));
        assertEquals(".x\0\0def\0....", contents(target));
        assertSame(target, BytePointer.strncpy(target, text("1234"), 2));
        assertEquals(".12\0def\0....", contents(target));
        assertEquals(10, BytePointer.strxfrm(target, text("0123456789"), 11));
        assertEquals(0, BytePointer.strcmp(target, text("0123456789")));
        assertEquals(3, BytePointer.strxfrm(null, text("abc"), 0));
    }

    @OnOurs
    void aTextMayBeCopiedOverItself() {
        BytePointer memory = new BytePointer(64).<BytePointer>zero().putString("0123456789".repeat(4));
        BytePointer.strcpy(memory.getPointer(1), memory);
        assertEquals("0" + "0123456789".repeat(4), contents(memory).trim());
        BytePointer.strcpy(memory, memory.getPointer(2));
        assertTrue(contents(memory).startsWith("0123456789".repeat(4).substring(1) + "\0"));
    }

    @OnBoth
    void searchesReturnTheArgumentAViewOrNull() {
        BytePointer haystack = text("_a,b;a").position(1);
        long start = haystack.address();
        assertSame(haystack, BytePointer.strchr(haystack, 'a'));
        assertView(BytePointer.class, start + 6, BytePointer.strchr(haystack, 0));
        assertView(BytePointer.class, start + 5, BytePointer.strrchr(haystack, 'a'));
        assertView(BytePointer.class, start + 2, BytePointer.strpbrk(haystack, text(";,")));
        assertView(BytePointer.class, start + 3, BytePointer.strstr(haystack, text("b;")));
        assertSame(haystack, BytePointer.strstr(haystack, text("")));
        assertNull(BytePointer.strchr(haystack, '_'));
        assertNull(BytePointer.strrchr(haystack, '_'));
        assertNull(BytePointer.strpbrk(haystack, text("xy")));
        assertNull(BytePointer.strstr(haystack, text("ab")));
    }

    @OnBoth
    void measuresAndComparisonsAreLibcs() {
        assertEquals(4, BytePointer.strlen(text("abcdef").position(2)));
        assertEquals(3, BytePointer.strspn(text("abacus"), text("ab")));
        assertEquals(4, BytePointer.strcspn(text("abacus"), text("su")));
        // On arm64, glibc shifts both bytes left, up to the first bit in which they differ.
        boolean isArm = Project.PLATFORM.equals("linux-arm64");
        assertEquals(isArm ? -200 : Project.WINDOWS ? -1 : -25, BytePointer.strcmp(text("a"), text("z")));
        assertEquals(0, BytePointer.strncmp(text("abc"), text("abd"), 2));
        assertEquals(isArm ? -32 : -1, BytePointer.strncmp(text("abc"), text("abd"), 1000));
        assertTrue(BytePointer.strcoll(text("b"), text("a")) > 0);
        assertEquals("No such file or directory", BytePointer.strerror(2).getString());
    }

    @OnBoth
    void strtokGoesOnFromNull() {
        BytePointer line = text("one,,two");
        BytePointer comma = text(",");
        assertSame(line, BytePointer.strtok(line, comma));
        assertEquals("two", BytePointer.strtok(null, comma).getString());
        assertNull(BytePointer.strtok(null, comma));
        assertEquals("one\0,two\0", contents(line));
    }
}
