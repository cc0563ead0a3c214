package dev.ferrule.safety;

import static dev.ferrule.fork.Expect.assertMentions;
import static org.bytedeco.cuda.global.cudart.cuLaunchHostFunc;
import static org.bytedeco.cuda.global.cudart.cuOccupancyMaxPotentialBlockSize;
import static org.bytedeco.cuda.global.cudart.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.fork.Driver;
import dev.ferrule.fork.OnBoth;
import dev.ferrule.fork.OnOurs;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.IntPointer;

/** An exception in a callback reaches somebody, and C carries on. */
class CallbackFailureTest {
    private static List<Throwable> uncaught() {
        List<Throwable> handled = new CopyOnWriteArrayList<>();
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            if (thread.isDaemon() || thrown instanceof IllegalStateException) {
                handled.add(thrown);
            } else {
                thrown.printStackTrace();
            }
        });
        return handled;
    }

    @OnBoth
    void onTheCallersThreadTheCallerGetsItAndLaterCallbacksRun() {
        IllegalStateException thrown = new IllegalStateException();
        CUoccupancyB2DSize callback = Driver.sizeFn(block -> {
            if (block == 64) {
                throw thrown;
            }
            return (long) block;
        });
        IntPointer sum = new IntPointer(1);
        assertSame(thrown, assertThrows(IllegalStateException.class,
                () -> cuOccupancyMaxPotentialBlockSize(sum, new IntPointer(1), null, callback, 0, 96)));
        assertEquals(32 + 0 + 96, sum.get());
        assertSame(thrown, assertThrows(IllegalStateException.class, () -> Driver.askThrice(callback)));
        assertSame(thrown, assertThrows(IllegalStateException.class, () -> new CUoccupancyB2DSize(callback).call(64)));
        assertEquals(32, new CUoccupancyB2DSize(callback).call(32));
    }

    @OnOurs
    void noneOfSeveralExceptionsInOneCallIsLost() {
        List<Throwable> handled = uncaught();
        Throwable thrown = assertThrows(IllegalStateException.class, () -> Driver.askThrice(Driver.sizeFn(block -> {
            throw new IllegalStateException(String.valueOf(block));
        })));
        assertEquals(Set.of("32", "64", "96"), Stream.of(List.of(thrown), List.of(thrown.getSuppressed()), handled)
                .flatMap(List::stream).map(Throwable::getMessage).collect(Collectors.toSet()));
    }

    @OnOurs
    void oneExceptionThrownThriceArrivesAsItIs() {
        uncaught();
        IllegalStateException thrown = new IllegalStateException();
        assertSame(thrown, assertThrows(IllegalStateException.class, () -> Driver.askThrice(Driver.sizeFn(block -> {
            throw thrown;
        }))));
    }

    @OnOurs
    void anEarlierExceptionDoesNotLeakIntoALaterCallbacksOwnCalls() {
        List<Integer> inner = new ArrayList<>();
        assertThrows(IllegalStateException.class, () -> Driver.askThrice(Driver.sizeFn(block -> {
            if (block == 32) {
                throw new IllegalStateException();
            }
            inner.add(Driver.askThrice(Driver.sizeFn(any -> 1L)));
            return 0L;
        })));
        assertEquals(List.of(3, 3), inner);
    }

    @OnOurs
    void onADriverThreadTheUncaughtHandlerGetsEachAtOnce() {
        List<Throwable> handled = uncaught();
        List<Integer> handledBefore = new ArrayList<>();
        List<Error> errors = List.of(new AssertionError(), new OutOfMemoryError(), new StackOverflowError());
        CUstream_st stream = Driver.stream();
        for (Error error : errors) {
            assertEquals(0, cuLaunchHostFunc(stream, Driver.hostFn(() -> {
                handledBefore.add(handled.size());
                throw error;
            }), null));
        }
        assertEquals(0, cuStreamSynchronize(stream));
        assertEquals(List.of(0, 1, 2), handledBefore);
        assertEquals(errors, handled);
    }

    @OnOurs
    void aCallFromADriverThreadsCallbackGetsItsOwnCallbacksException() {
        List<Throwable> caught = new ArrayList<>();
        CUstream_st stream = Driver.stream();
        CUoccupancyB2DSize failing = Driver.sizeFn(block -> 1L / (block - 64));
        assertEquals(0, cuLaunchHostFunc(stream, Driver.hostFn(
                () -> caught.add(assertThrows(ArithmeticException.class, () -> Driver.askThrice(failing)))), null));
        assertEquals(0, cuStreamSynchronize(stream));
        assertEquals(1, caught.size());
    }

    @OnOurs
    void aHandlerThatThrowsStopsNothing() {
        AtomicInteger handled = new AtomicInteger();
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            handled.incrementAndGet();
            throw new IllegalStateException("from the handler");
        });
        CUstream_st stream = Driver.stream();
        CUhostFn failing = Driver.hostFn(() -> Integer.parseInt("x"));
        assertEquals(0, cuLaunchHostFunc(stream, failing, null));
        assertEquals(0, cuLaunchHostFunc(stream, failing, null));
        assertEquals(0, cuStreamSynchronize(stream));
        Thread.setDefaultUncaughtExceptionHandler(null);
        assertEquals(2, handled.get());
    }

    @OnOurs
    void aSubclassThatForgotToOverrideThrows() {
        Throwable thrown = assertThrows(Throwable.class, () -> Driver.askThrice(new CUoccupancyB2DSize() { }));
        assertMentions(thrown.toString(), "CUoccupancyB2DSize", "override");
        assertEquals(3, Driver.askThrice(Driver.sizeFn(block -> 1L)));
    }

    @OnOurs
    void endlessRecursionThroughCIsAStackOverflowError() {
        CUoccupancyB2DSize endless = new CUoccupancyB2DSize() {
            @Override
            public long call(int block) {
                return cuOccupancyMaxPotentialBlockSize(new int[1], new int[1], null, this, 0, 32);
            }
        };
        assertThrows(StackOverflowError.class, () -> endless.call(0));
        assertEquals(3, Driver.askThrice(Driver.sizeFn(block -> 1L)));
    }
}
