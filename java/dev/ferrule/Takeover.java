package dev.ferrule;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/**
 * Binds a module's natives to the core by name. It is needed when upstream's library for the module was loaded first:
 * both then export the same symbols, and the JVM would take each from either.
 */
final class Takeover {
    private Takeover() {
    }

    /** Binds every native of {@code module}, and initialises none of its classes. */
    static void bindAll(String module) {
        for (String name : classNames(module).split(" ")) {
            try {
                bindAll(Class.forName(name, false, Takeover.class.getClassLoader()));
            } catch (ClassNotFoundException e) {
                // A minimised jar has only the classes that its program uses.
                continue;
            }
        }
    }

    private static void bindAll(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (Modifier.isNative(method.getModifiers())) {
                String descriptor = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .toMethodDescriptorString();
                String shortName = "Java_" + mangle(type.getName()) + "_" + mangle(method.getName());
                String longName = shortName + "__" + mangle(descriptor.substring(1, descriptor.indexOf(')')));
                if (!bind(type, method.getName(), descriptor, shortName)) {
                    bind(type, method.getName(), descriptor, longName);
                }
            }
        }
    }

    /** JNI's escapes, for names in ASCII. */
    private static String mangle(String name) {
        return name.replace("_", "_1").replace(";", "_2").replace("[", "_3").replace("$", "_00024")
                .replace('/', '_').replace('.', '_');
    }

    /** Returns the names of the module's classes, with spaces between them. */
    private static native String classNames(String module);

    /** Binds a method to the core's {@code symbol}, and returns whether there is one. */
    private static native boolean bind(Class<?> type, String method, String descriptor, String symbol);
}
