"""What would tip this decision?"""
