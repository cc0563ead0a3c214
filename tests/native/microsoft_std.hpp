// As much of Microsoft's standard library as managers.cpp uses, since the real headers come only with Visual Studio.
// Upstream's natives were compiled with the real ones, and take, free and catch what these make. So a test that
// passes under them has shown these layouts to be right.

#include <stddef.h>
#include <stdint.h>

extern "C" {
void *malloc(size_t);
void free(void *);
[[noreturn]] void abort();
int printf(const char *, ...);
int fflush(void *);
}
#define stdout nullptr
#define assert(condition) ((void) 0)

void *type_info_vtable __asm__("??_7type_info@@6B@");
extern "C" void __std_terminate() { abort(); }
void *operator new(size_t size) { return malloc(size); }
void operator delete(void *block) noexcept { free(block); }
void operator delete(void *block, size_t) noexcept { free(block); }
inline void *operator new(size_t, void *place) noexcept { return place; }

namespace std {

using ::abort, ::fflush, ::printf, ::size_t;

template <class T> constexpr bool is_default_constructible_v = __is_constructible(T);
template <class T> constexpr bool is_const_v = __is_const(T);
template <class A, class B> struct is_same { static constexpr bool value = __is_same(A, B); };
template <class T> __remove_reference_t(T) &&move(T &&value) { return static_cast<__remove_reference_t(T) &&>(value); }

// The headers name these, and the stand-in makes none.
template <class T> class function;
class string {
public:
    string operator+(const string &) const;
    string(const char *);
};
string to_string(int);

class exception {
    const char *text;
    bool owns_text = false;

public:
    explicit exception(const char *text) : text(text) {}
    virtual ~exception() {}
    virtual const char *what() const { return text; }
};

class runtime_error : public exception {
public:
    using exception::exception;
    explicit runtime_error(const string &);
};

template <class T> class unique_ptr {
    T *object;

public:
    unique_ptr(T *object = nullptr) : object(object) {}
    unique_ptr(unique_ptr &&other) : object(other.object) { other.object = nullptr; }
    ~unique_ptr() { delete object; }

    void reset(T *other) { delete object, object = other; }
    T *operator->() const { return object; }
};

template <class T> class allocator;

template <class T, class = allocator<T>> class vector {
    T *first = nullptr, *last = nullptr, *limit = nullptr;

    static bool is_large(size_t count) { return count * sizeof(T) >= 4096; }

    // A large block is aligned to 32 bytes by hand, with its true start in the word before it.
    static T *allocate(size_t count) {
        if (!is_large(count)) return static_cast<T *>(malloc(count * sizeof(T)));
        void *block = malloc(count * sizeof(T) + 39);
        void **aligned = reinterpret_cast<void **>((reinterpret_cast<uintptr_t>(block) + 39) & ~uintptr_t{31});
        aligned[-1] = block;
        return reinterpret_cast<T *>(aligned);
    }

    void release() {
        for (T *element = first; element != last; element++) element->~T();
        free(is_large(limit - first) ? reinterpret_cast<void **>(first)[-1] : first);
    }

public:
    vector() = default;
    vector(size_t count, T value) { while (size() < count) push_back(T(value)); }
    vector(vector &&other) : first(other.first), last(other.last), limit(other.limit) {
        other.first = other.last = other.limit = nullptr;
    }
    ~vector() { release(); }

    size_t size() const { return last - first; }
    const T *begin() const { return first; }
    const T *end() const { return last; }

    void push_back(T &&value) {
        if (last == limit) {
            size_t count = size(), room = 2 * count + 1;
            T *moved = allocate(room);
            for (size_t i = 0; i < count; i++) new (moved + i) T(move(first[i]));
            release();
            first = moved, last = moved + count, limit = moved + room;
        }
        new (last++) T(move(value));
    }
};

struct Counts {
    virtual void destroy_object() = 0;
    virtual void destroy_counts() = 0;
    virtual ~Counts() {}
    long owners = 1, watchers = 1;
};

template <class T> class shared_ptr {
public:
    T *object = nullptr;
    Counts *counts = nullptr;

    shared_ptr(decltype(nullptr) = nullptr) {}
    template <class U> shared_ptr(shared_ptr<U> &&other) : object(other.object), counts(other.counts) {
        other.object = nullptr, other.counts = nullptr;
    }
    shared_ptr(const shared_ptr &other) : object(other.object), counts(other.counts) {
        if (counts) counts->owners++;
    }
    shared_ptr &operator=(shared_ptr other) {
        this->~shared_ptr();
        return *new (this) shared_ptr(move(other));
    }
    ~shared_ptr() {
        if (counts && --counts->owners == 0) {
            counts->destroy_object();
            if (--counts->watchers == 0) counts->destroy_counts();
        }
    }

    explicit operator bool() const { return object; }
    T *operator->() const { return object; }
};

template <class T> shared_ptr<T> make_shared() {
    struct Owner : Counts {
        T *object = new T;
        void destroy_object() { delete object; }
        void destroy_counts() { delete this; }
    };
    Owner *owner = new Owner;
    shared_ptr<T> made;
    made.object = owner->object, made.counts = owner;
    return made;
}

} // namespace std
