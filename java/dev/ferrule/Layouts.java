package dev.ferrule;

import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.bytedeco.javacpp.Pointer;

/**
 * The table behind {@code Loader.sizeof} and {@code Loader.offsetof}, which the core puts in place of JavaCPP's own.
 * It asks for a struct's layout on first use, so that loading a module loads none of its struct classes, and it can be
 * read while another thread adds to it. JavaCPP calls only {@code get} and {@code put}.
 */
final class Layouts extends WeakHashMap<Class<? extends Pointer>, HashMap<String, Integer>> {
    /** What other presets had registered before the core was loaded. */
    private final Map<Class<? extends Pointer>, HashMap<String, Integer>> earlier;

    private final ClassValue<Slot> slots = new ClassValue<Slot>() {
        @Override
        protected Slot computeValue(Class<?> type) {
            HashMap<String, Integer> offsets = new HashMap<>();
            describe(type.getName(), offsets);
            Slot slot = new Slot();
            slot.offsets = offsets.isEmpty() ? earlier.get(type) : offsets;
            return slot;
        }
    };

    Layouts(Map<Class<? extends Pointer>, HashMap<String, Integer>> earlier) {
        this.earlier = earlier;
    }

    @Override
    public HashMap<String, Integer> get(Object type) {
        return slots.get((Class<?>) type).offsets;
    }

    @Override
    public HashMap<String, Integer> put(Class<? extends Pointer> type, HashMap<String, Integer> offsets) {
        Slot slot = slots.get(type);
        HashMap<String, Integer> replaced = slot.offsets;
        slot.offsets = offsets;
        return replaced;
    }

    private native void describe(String className, Map<String, Integer> offsets);

    /** Called by {@link #describe}. An interned key is found without comparing its characters. */
    private void add(Map<String, Integer> offsets, String key, int value) {
        offsets.put(key.intern(), value);
    }

    /** A class's offsets, or null if it has none of its own. */
    private static final class Slot {
        private volatile HashMap<String, Integer> offsets;
    }
}
