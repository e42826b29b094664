package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

class Loads {
    int first, second;
    volatile int shared;

    @Test
    @IR(failOn = IRNode.LOAD, counts = {IRNode.STORE_OF_FIELD, "first", "1"})
    int aStoredValueIsKnown(int value) {
        first = value;
        second = 0;
        return first;
    }

    @Test
    @IR(counts = {IRNode.LOAD_OF_FIELD, "Loads.first", "1"})
    int aStoreToAnotherFieldChangesNothing() {
        second = first;
        return first;
    }

    @Test
    @IR(counts = {IRNode.LOAD_OF_FIELD, "first", "1"})
    int anotherObjectMayBeThisOne(Loads other) {
        first = 1;
        other.first = 2;
        return first;
    }

    @Test
    @IR(counts = {IRNode.LOAD_OF_CLASS, "Loads", "2"})
    int aCallMayChangeAnything() { return opaque(first) + first; }

    @Test
    @IR(counts = {IRNode.LOAD_OF_FIELD, "shared", "2", IRNode.MEMBAR, ">= 1"})
    int aVolatileFieldIsReadEachTime() { return shared + shared; }

    @Test
    @IR(failOn = {IRNode.LOAD, IRNode.LOAD_RANGE})
    int aNewArrayIsKnown(int length) {
        int[] numbers = new int[length];
        int known = numbers[0] + numbers.length;
        escape(numbers);
        return known;
    }

    @Run(test = {
        "aStoredValueIsKnown", "aStoreToAnotherFieldChangesNothing", "anotherObjectMayBeThisOne",
        "aCallMayChangeAnything", "aVolatileFieldIsReadEachTime", "aNewArrayIsKnown",
    })
    void run() {
        shared = 4;
        expect(7, aStoredValueIsKnown(7));
        expect(7, aStoreToAnotherFieldChangesNothing());
        expect(2, anotherObjectMayBeThisOne(this));
        expect(4, aCallMayChangeAnything());
        expect(8, aVolatileFieldIsReadEachTime());
        expect(3, aNewArrayIsKnown(3));
    }
}
